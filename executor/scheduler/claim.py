"""Where the scheduler finds work in its scope and claims it."""

from executor import backlog
from executor.backlog import Claim
from executor.project.store import Store
from executor.run.context import ExecutorContext
from executor.scheduler.limits import limit_reached
from executor.scheduler.open_pull_requests import cap_of, within_cap
from storage.database import Connection
from storage.ledger import issue_snapshots, runs
from storage.model import CLOSED
from storage.tracker import lookup, queries
from storage.tracker.queries import Filter


def has_work(project: Store, scope: Filter) -> bool:
    with project.reading() as db:
        return bool(backlog.in_order(db, scope, limit=1))


def is_exhausted(project: Store, scope: Filter) -> bool:
    """Whether the scope names its issues and all are closed, so that no more work can come."""
    if not scope.ids:
        return False
    with project.reading() as db:
        return all(issue.status == CLOSED for issue in lookup.find_all(db, scope.ids).values())


def others_are_running(project: Store, scope: Filter) -> bool:
    """Whether an executor in another clone is working on an issue in the scope."""
    with project.reading() as db:
        theirs = {run.issue_id for run in runs.running_elsewhere(db, project.clone)}
        if scope.ids is not None:
            theirs &= set(scope.ids)
        return bool(theirs and queries.count(db, scope._replace(ids=list(theirs))))


def claim_one(shift: ExecutorContext, scope: Filter, run_id: str | None = None) -> Claim | None:
    """Claim the next issue in the scope and begin its run, if there is one.

    Executors claim concurrently, unless a limit is set for which the claims must be counted.
    """
    project = shift.project
    project.session.refresh()  # the baseline's gates may have run since the file was last read
    is_limited = project.settings.max_missions or cap_of(project)
    with project.writing() if is_limited else project.session.database.claiming() as db:
        if is_limited and limit_reached(project):
            return None
        if scope.ids:
            still_wanted = [it for it in scope.ids if not _is_withdrawn(db, project, it)]
            scope = scope._replace(ids=still_wanted)
        scope = within_cap(db, project, scope)
        return backlog.claim_next(
            db, scope, project.executor_id, shift.target.name, shift.agent_name_for, run_id
        )


def _is_withdrawn(db: Connection, project: Store, issue_id: str) -> bool:
    """Whether `no-auto-claim` was added after our first run. Then even a named issue is skipped."""
    ours = (run for run in runs.of_issue(db, issue_id) if run.executor_id == project.executor_id)
    first = next((issue_snapshots.of(db, run.id) for run in ours), None)
    return first is not None and not first.was_named and backlog.is_untriaged(db, issue_id)
