"""The baseline check: while the target fails its gates, only work to fix that may start."""

import json
import time
from dataclasses import dataclass

from executor import trees
from executor.backlog import ACTOR, BASELINE_FAILURE, is_parked, with_prerequisites
from executor.gates.baseline import check_baseline, recheck_baseline
from executor.gates.runner import is_green
from executor.gates.verdict import WENT_RED, Failure, Result
from executor.outcome import Cause, EndRun, Outcome, RunResult, interrupted
from executor.run.context import ExecutorContext
from storage.database import Connection
from storage.ledger import holds, runs
from storage.ledger.events import EventKind
from storage.model import CLOSED, OPEN, Issue, title_key
from storage.tracker import changes, queries, readiness
from storage.tracker.queries import ID_ORDER, Filter

TITLE = "Make the gates pass again"
_TITLED = Filter(title_key=title_key(TITLE))
RECHECK_MINUTES = (5, 10, 20, 40, 60)  # after the first red check of the same code, and so on
MOST_FLAKES = 3  # runs in a row that a flake may interrupt; each is paid for
DESCRIPTION = """\
The gates fail before any change is made, so no work can land. Find the cause and fix it. Only a \
change that passes every gate can land, so fix all that fails in one change.

{explanation}

Checked: {checked}"""
MISSING_FILES = """\
The sandbox's set-up looks incomplete: a gate fails there before any change, and git ignores \
{files}, which only your checkout has. Put `copy = {files}` under [sandbox] in vc.toml, or \
`copy = []` if the gates need no such file.
{explanation}"""
ONLY_IN_A_SANDBOX = """\
A gate fails before any change, apparently because of the sandbox's set-up, not the code. \
{difference}
{explanation}"""
CANNOT_RUN = """\
A gate cannot run, even before any change. Fix its command, or install what it needs with `setup` \
under [sandbox] in vc.toml.
{explanation}"""


@dataclass(frozen=True)
class _Red:
    """A failed check, which is trusted for longer each time that the same code fails."""

    code: str
    checks: int
    checked_at: float

    def still_holds(self, code: str) -> bool:
        trusted = RECHECK_MINUTES[: self.checks][-1] * 60
        return code == self.code and time.monotonic() - self.checked_at < trusted


class Baseline:
    """Tracks whether the target passes its gates, and files an issue when it does not."""

    def __init__(self, shift: ExecutorContext) -> None:
        self._context, self._project = shift, shift.project
        self.failure: Failure | None = None
        self._red: _Red | None = None
        self._confirmed: str | None = None  # the code that was still red on a last try
        self._flakes = 0
        with self._project.reading() as db:
            last = runs.latest(db)
        # After a fault of the environment, an old pass says nothing about whether the gates work.
        self.in_doubt = last is not None and last.cause == Cause.ENVIRONMENT

    def check(self) -> None:
        """Update `failure`. A failure is cached for minutes, and a pass for good."""
        if self.failure:  # another machine may have fixed it
            self._context.target.fetch()
        project, plan, tip = self._project, self._context.plan, self._context.target.tip()
        was_green = not plan.gates or is_green(project, plan, tip)
        if was_green and not (self.in_doubt and plan.gates):
            self.failure = self._red = None
            return
        code = trees.code_key(project.git, tip)
        if self._red and self._red.still_holds(code):
            return
        checks = self._red.checks if self._red and self._red.code == code else 0
        failure = check_baseline(project, plan, tip, compare=not (was_green or checks))
        if failure and was_green:
            failure = recheck_baseline(project, plan, tip)
        if failure and (fault := _fault_of_environment(failure, was_green=was_green)):
            self.failure = self._red = None
            raise EndRun(interrupted(Cause.ENVIRONMENT, fault))
        self.failure, self.in_doubt = failure, False
        self._red = _Red(code, checks + 1, time.monotonic()) if failure else None

    def passes_after_all(self) -> bool:
        """Run the gates once more on a red commit, before the executor exits or waits for it."""
        if not self._red or self._red.code == self._confirmed:
            return False
        failure = recheck_baseline(self._project, self._context.plan, self._context.target.tip())
        self._confirmed = self._red.code
        return failure is None

    def record_possible_flake(self, result: RunResult) -> bool:
        """Count a run's result. Return whether it may be a flake, for the next `check` to judge."""
        if result.outcome is not Outcome.INTERRUPTED:
            self._flakes = 0
        if went_red(result) and not self.in_doubt:  # runs side by side count once
            self._flakes += 1
        return went_red(result) and self._flakes <= MOST_FLAKES

    def needs_check(self) -> bool:
        """Whether to check even with no other work, since a person may have fixed the gates."""
        with self._project.reading() as db:
            return bool(self.failure or (self._context.plan.gates and _our_idle_issues(db)))

    def narrow(self, scope: Filter) -> Filter:
        """File or close the baseline's issue, and return the part of the scope that may run."""
        if not self.failure:
            self._close_needless_issues()
            return scope
        if scope.ids:  # a named issue may be the very fix, so each gets one run
            with self._project.reading() as db:
                tried = runs.of_executors(db, [self._project.executor_id])
            return scope._replace(ids=list(set(scope.ids) - {run.issue_id for run in tried}))
        issue = self._issue()
        with self._project.reading() as db:
            return Filter(ids=with_prerequisites(db, issue.id))

    def _issue(self) -> Issue:
        """Return the issue for the red baseline, filing it if there is none."""
        assert self.failure is not None
        assert self._red is not None
        checked = f"code {self._red.code[:12]}, gates {self._context.plan.fingerprint}"
        description = DESCRIPTION.format(explanation=self.failure.explanation, checked=checked)
        with self._project.writing() as db:
            if known := _unfinished_issues(db) or _filed_for(db, checked):
                return known[0]
            issue = changes.create(
                db,
                TITLE,
                actor=ACTOR,
                description=description,
                issue_type="bug",
                priority=0,
                labels=[BASELINE_FAILURE],
            )
        message = f"{self.failure.headline}. Filed {issue.id} for it."
        self._project.log_event(EventKind.BASELINE_FILED, message, issue_id=issue.id)
        return issue

    def _close_needless_issues(self) -> None:
        """Close the issue that we filed, now that the gates pass, whoever fixed them."""
        if not self.needs_check():
            return
        with self._project.writing() as db:
            for issue in _our_idle_issues(db):
                changes.move(db, issue, CLOSED, why="Already done: the gates pass again.")


def went_red(result: RunResult) -> bool:
    """Whether a gate failed on a commit that it had passed."""
    is_ours = result.cause is Cause.ENVIRONMENT
    return is_ours and result.detail.startswith(WENT_RED.format(explanation=""))


def _fault_of_environment(failure: Failure, *, was_green: bool) -> str | None:
    if was_green:
        return WENT_RED.format(explanation=failure.explanation)
    if failure.missed:
        files = json.dumps(failure.missed, ensure_ascii=False)
        return MISSING_FILES.format(files=files, explanation=failure.explanation)
    if failure.difference:
        return ONLY_IN_A_SANDBOX.format(
            difference=failure.difference, explanation=failure.explanation
        )
    if failure.result is Result.COULD_NOT_RUN:
        return CANNOT_RUN.format(explanation=failure.explanation)
    return None


def _filed_for(db: Connection, checked: str) -> list[Issue]:
    """Return the issues filed for this very failure, so that a closed one is not filed again."""
    ours = queries.matching(db, _TITLED, order=ID_ORDER)
    return [issue for issue in ours if checked in issue.text("description")]


def _our_idle_issues(db: Connection) -> list[Issue]:
    ours = (issue for issue in _unfinished_issues(db) if issue.text("created_by") == ACTOR)
    return [issue for issue in ours if issue.title == TITLE and _is_unattended(db, issue)]


def _is_unattended(db: Connection, issue: Issue) -> bool:
    """Whether the issue is neither being worked on, nor deferred or held back by a person."""
    return is_parked(issue) or (issue.status == OPEN and not holds.on(db, issue.id))


def _unfinished_issues(db: Connection) -> list[Issue]:
    labelled = readiness.unfinished_issues(db, label=BASELINE_FAILURE, order=ID_ORDER)
    return labelled or readiness.unfinished_issues(db, _TITLED, order=ID_ORDER)
