"""Finish a run a second time, when its pull request is merged or given up."""

from executor import backlog
from executor.outcome import Cause, Next, Outcome, RunResult, held
from executor.project.store import Store
from executor.run import messages
from executor.run.finish import issue_update
from storage.database import Connection
from storage.ledger import runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, OPEN, Issue
from storage.tracker import lookup


def finish_merged(project: Store, run: Run, commit: str, account: str) -> None:
    """Record the run as landed and accepted, since its pull request was merged."""
    result = RunResult(run.intended_outcome or Outcome.LANDED, detail=account)
    with project.session.writing(export=False) as db:
        issue = lookup.find(db, run.issue_id)
        if issue and issue.status != CLOSED and (why := _why_not_to_close(db, issue, run)):
            result = issue_update.as_partial(result, why)
        transitions.revise_result(db, run.id, result.outcome, None, result.detail)
        transitions.record_commit(db, run.id, commit)
        transitions.mark_accepted(db, run.id)
        run = runs.get(db, run.id)
        issue_update.mark_undone(db, run)
        step = issue_update.next_step(project, db, run, result)
        transitions.set_parked(db, run.id, parked=step is Next.PARK)
        _update_issue(db, run, step, result.detail)
    project.log_event(EventKind.MERGED, result.detail, run, commit_id=commit)


def finish_unmerged(project: Store, run: Run, why: str) -> None:
    """Park the run's issue, since its pull request will never be merged."""
    message = messages.describe(run, held(Cause.REVIEW, why))
    with project.session.writing(export=False) as db:
        transitions.abandon_merge(db, run.id, why)
        _update_issue(db, run, Next.PARK, message)
    project.log_event(
        EventKind.NEEDS_HUMAN, f"{message}\nHand it back with: vc retry {run.issue_id}", run
    )


def _why_not_to_close(db: Connection, issue: Issue, run: Run) -> str | None:
    return backlog.why_outdated(db, issue, run) if _is_waiting(issue) else backlog.taken(issue)


def _update_issue(db: Connection, run: Run, step: Next, message: str) -> None:
    issue = lookup.find(db, run.issue_id)
    if issue and _is_waiting(issue):
        issue_update.move(db, issue, run, step, message)
    elif issue:
        issue_update.leave(db, issue, run, message)


def _is_waiting(issue: Issue) -> bool:
    return issue.status in (BLOCKED, OPEN)
