"""No agent starts on a target that is already red, except to make it green."""

import time

from executor import trees
from executor.backlog import ACTOR, BASELINE_FAILURE, with_prerequisites
from executor.gates.baseline import check_baseline
from executor.gates.runner import is_green
from executor.gates.verdict import WENT_RED, Failure, Result
from executor.outcome import Cause, Halt, interrupted
from executor.shift import Shift
from storage.database import Connection
from storage.ledger import runs
from storage.model import CLOSED, IN_PROGRESS, Issue, title_key
from storage.tracker import changes, queries, readiness
from storage.tracker.queries import Filter

TITLE = "Make the gates pass again"
RECHECK_SECONDS = 300
CANNOT_RUN = """\
A gate cannot run, even before any change. Mend its command, or install what it needs with `setup` \
under [sandbox] in vc.toml.
{explanation}"""


class Baseline:
    def __init__(self, shift: Shift) -> None:
        self._shift, self._project = shift, shift.project
        self.failure: Failure | None = None
        self._red_code, self._red_since = "", 0.0
        with self._project.reading() as db:
            last = runs.latest(db)
        # After a fault of the environment, an old pass says nothing about whether the gates work.
        self.in_doubt = last is not None and last.cause == Cause.ENVIRONMENT

    def check(self) -> None:
        """Bring `failure` up to date. Red is trusted for minutes, green for good."""
        project, plan, tip = self._project, self._shift.plan, self._shift.target.tip()
        was_green = not plan.gates or is_green(project, plan, tip)
        if was_green and not (self.in_doubt and plan.gates):
            self.failure = None
            return
        code = trees.code_key(project.git, tip)
        if code == self._red_code and time.monotonic() - self._red_since < RECHECK_SECONDS:
            return
        failure = check_baseline(project, plan, tip)
        if failure and (was_green or failure.result is Result.COULD_NOT_RUN):
            words = WENT_RED if was_green else CANNOT_RUN
            raise Halt(
                interrupted(Cause.ENVIRONMENT, words.format(explanation=failure.explanation))
            )
        self.failure, self.in_doubt = failure, False
        self._red_code, self._red_since = code if failure else "", time.monotonic()

    def narrow(self, scope: Filter) -> Filter:
        """What of the scope may be worked on, as the baseline stands."""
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
        """The one issue for the red baseline: an unfinished one that matches, or else a new one."""
        assert self.failure is not None
        with self._project.writing() as db:
            if adopted := _unfinished_issues(db):
                return adopted[0]
            issue = changes.create(
                db,
                TITLE,
                actor=ACTOR,
                description="The gates fail before any change is made, so no work can land. Find "
                f"the cause and mend it.\n\n{self.failure.explanation}",
                issue_type="bug",
                priority=0,
                labels=[BASELINE_FAILURE],
            )
        self._project.note("baseline_filed", f"{self.failure.headline}. Filed {issue.id} for it.")
        return issue

    def _close_needless_issues(self) -> None:
        """Our own issue is settled once the gates pass, whoever made them."""
        if not self._shift.plan.gates:
            return
        with self._project.writing() as db:
            for issue in _unfinished_issues(db):
                if issue.text("created_by") == ACTOR and issue.status != IN_PROGRESS:
                    changes.move(db, issue, CLOSED, why="Already done: the gates pass again.")


def _unfinished_issues(db: Connection) -> list[Issue]:
    labelled = "i.id IN (SELECT issue_id FROM labels WHERE label = :label)"
    unfinished = readiness.unfinished("i")
    return queries.matching(
        db, where=f"{labelled} AND {unfinished}", order="i.id", label=BASELINE_FAILURE
    ) or queries.matching(db, Filter(title_key=title_key(TITLE)), where=unfinished, order="i.id")
