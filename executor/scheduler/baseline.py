"""No agent starts on a target that is already red, except to make it green."""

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
The gates fail before any change is made, so no work can land. Find the cause and mend it. Only a \
change that passes every gate can land, so mend all that fails in one change.

{explanation}

Checked: {checked}"""
UNCOPIED = """\
The sandbox's set-up looks incomplete: a gate fails there before any change, and git ignores \
{files}, which only your checkout has. Put `copy = {files}` under [sandbox] in vc.toml, or \
`copy = []` if the gates need no such file.
{explanation}"""
CANNOT_RUN = """\
A gate cannot run, even before any change. Mend its command, or install what it needs with `setup` \
under [sandbox] in vc.toml.
{explanation}"""


@dataclass(frozen=True)
class _Red:
    code: str
    checks: int
    checked_at: float

    def still_holds(self, code: str) -> bool:
        trusted = RECHECK_MINUTES[: self.checks][-1] * 60
        return code == self.code and time.monotonic() - self.checked_at < trusted


class Baseline:
    def __init__(self, shift: ExecutorContext) -> None:
        self._shift, self._project = shift, shift.project
        self.failure: Failure | None = None
        self._red: _Red | None = None
        self._confirmed: str | None = None  # the code that was still red on a last try
        self._flakes = 0
        with self._project.reading() as db:
            last = runs.latest(db)
        # After a fault of the environment, an old pass says nothing about whether the gates work.
        self.in_doubt = last is not None and last.cause == Cause.ENVIRONMENT

    def check(self) -> None:
        """Bring `failure` up to date. Red is trusted for minutes, green for good."""
        if self.failure:  # another machine may have mended it
            self._shift.target.fetch()
        project, plan, tip = self._project, self._shift.plan, self._shift.target.tip()
        was_green = not plan.gates or is_green(project, plan, tip)
        if was_green and not (self.in_doubt and plan.gates):
            self.failure = self._red = None
            return
        code = trees.code_key(project.git, tip)
        if self._red and self._red.still_holds(code):
            return
        checks = self._red.checks if self._red and self._red.code == code else 0
        failure = check_baseline(project, plan, tip)
        if failure and was_green:
            failure = recheck_baseline(project, plan, tip)
        if failure and (fault := _fault_of_environment(failure, was_green=was_green)):
            self.failure = self._red = None
            raise EndRun(interrupted(Cause.ENVIRONMENT, fault))
        self.failure, self.in_doubt = failure, False
        self._red = _Red(code, checks + 1, time.monotonic()) if failure else None

    def passes_after_all(self) -> bool:
        """One last try for each red commit, before all work is given up or put off for it."""
        if not self._red or self._red.code == self._confirmed:
            return False
        failure = recheck_baseline(self._project, self._shift.plan, self._shift.target.tip())
        self._confirmed = self._red.code
        return failure is None

    def may_be_a_flake(self, ending: RunResult) -> bool:
        """Take note of a run's ending. If true, the next `check` decides, and not that run."""
        if ending.outcome is not Outcome.INTERRUPTED:
            self._flakes = 0
        self._flakes += went_red(ending) and not self.in_doubt  # runs side by side count once
        return went_red(ending) and self._flakes <= MOST_FLAKES

    def is_unsettled(self) -> bool:
        """Whether it is worth checking even with no other work: a person may have mended it."""
        with self._project.reading() as db:
            return bool(self.failure or (self._shift.plan.gates and _our_idle_issues(db)))

    def narrow(self, scope: Filter) -> Filter:
        """File or close the baseline's own issue, and say what of the scope may be worked on."""
        if not self.failure:
            self._close_needless_issues()
            return scope
        if scope.ids:  # a named issue may be the very cure, so each gets one run
            with self._project.reading() as db:
                tried = runs.select(db, "executor_id = :id", id=self._project.executor_id)
            return scope._replace(ids=list(set(scope.ids) - {run.issue_id for run in tried}))
        issue = self._issue()
        with self._project.reading() as db:
            return Filter(ids=with_prerequisites(db, issue.id))

    def _issue(self) -> Issue:
        """The one issue for the red baseline: one that matches, or else a new one."""
        assert self.failure is not None
        assert self._red is not None
        checked = f"code {self._red.code[:12]}, gates {self._shift.plan.fingerprint}"
        with self._project.writing() as db:
            if known := _unfinished_issues(db) or _filed_for(db, checked):
                return known[0]
            issue = changes.create(
                db,
                TITLE,
                actor=ACTOR,
                description=DESCRIPTION.format(
                    explanation=self.failure.explanation, checked=checked
                ),
                issue_type="bug",
                priority=0,
                labels=[BASELINE_FAILURE],
            )
        news = f"{self.failure.headline}. Filed {issue.id} for it."
        self._project.log_event(EventKind.BASELINE_FILED, news, issue_id=issue.id)
        return issue

    def _close_needless_issues(self) -> None:
        """Our own issue is settled once the gates pass, whoever made them."""
        if not self.is_unsettled():
            return
        with self._project.writing() as db:
            for issue in _our_idle_issues(db):
                changes.move(db, issue, CLOSED, why="Already done: the gates pass again.")


def went_red(ending: RunResult) -> bool:
    """Whether a gate failed on a commit that it had passed."""
    is_ours = ending.cause is Cause.ENVIRONMENT
    return is_ours and ending.detail.startswith(WENT_RED.format(explanation=""))


def _fault_of_environment(failure: Failure, *, was_green: bool) -> str | None:
    if was_green:
        return WENT_RED.format(explanation=failure.explanation)
    if failure.missed:
        files = json.dumps(failure.missed, ensure_ascii=False)
        return UNCOPIED.format(files=files, explanation=failure.explanation)
    if failure.result is Result.COULD_NOT_RUN:
        return CANNOT_RUN.format(explanation=failure.explanation)
    return None


def _filed_for(db: Connection, checked: str) -> list[Issue]:
    """A person who closes the issue and changes nothing does not want another."""
    ours = queries.matching(db, _TITLED, order=ID_ORDER)
    return [issue for issue in ours if checked in issue.text("description")]


def _our_idle_issues(db: Connection) -> list[Issue]:
    ours = (issue for issue in _unfinished_issues(db) if issue.text("created_by") == ACTOR)
    return [issue for issue in ours if issue.title == TITLE and _is_unattended(db, issue)]


def _is_unattended(db: Connection, issue: Issue) -> bool:
    """Neither being worked on, nor put off or held back by a person."""
    return is_parked(issue) or (issue.status == OPEN and not holds.on(db, issue.id))


def _unfinished_issues(db: Connection) -> list[Issue]:
    labelled = readiness.unfinished_issues(db, label=BASELINE_FAILURE, order=ID_ORDER)
    return labelled or readiness.unfinished_issues(db, _TITLED, order=ID_ORDER)
