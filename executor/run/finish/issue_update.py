"""Update an issue after a run, without undoing what a person did to it meanwhile."""

from executor import backlog
from executor.backlog import ACTOR
from executor.discovery.decision import was_rejected
from executor.landing.duplicates import reopen_duplicates
from executor.outcome import CLOSING, Next, Outcome, RunResult, special_next, what_next
from executor.project.repository import Repository
from storage.database import Connection
from storage.ledger import intents, requests, runs, transitions
from storage.ledger.outcomes import ManualAction
from storage.ledger.requests import Ask
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, IN_PROGRESS, OPEN, Issue
from storage.tracker import changes


def next_step(project: Repository, db: Connection, run: Run, result: RunResult) -> Next:
    earlier = [other for other in runs.of_issue(db, run.issue_id) if other.id != run.id]
    was_stopped = result.outcome not in CLOSING and requests.find(db, Ask.STOP, run.id)
    usual = what_next(result, earlier, project.settings.max_attempts)
    # Unless it is parked, an issue whose run a person stopped is claimed again at once.
    return special_next(run) or (Next.PARK if was_stopped else usual)


def as_partial(result: RunResult, why: str) -> RunResult:
    """Downgrade a landing to a partial one: it stays on the target, but leaves its issue open."""
    if result.outcome is not Outcome.LANDED:
        return result
    return RunResult(Outcome.PARTIAL, detail=f"{why} So it is not closed.\n{result.detail}".strip())


def move(db: Connection, issue: Issue, run: Run, step: Next, message: str) -> None:
    if run.is_undo and step is Next.PARK and issue.status == CLOSED and was_rejected(issue):
        changes.comment(db, issue, message, author=ACTOR)
        return
    if run.errand:  # the person has now dealt with it
        issue = changes.edit(db, issue, labels=backlog.without_parking(issue))
    if step is Next.CLOSE:
        changes.move(db, issue, CLOSED, why=message, assignee=None)
    elif step is Next.AWAIT_MERGE:
        changes.move(db, issue, BLOCKED, why=message, actor=ACTOR, assignee=None)
    elif step is Next.PARK:
        backlog.park(db, issue, f"{message}\n\nTo hand it back: vc retry {issue.id} [-m TEXT]")
    else:
        progress = message if run.commit_id else ""
        changes.move(db, issue, OPEN, why=progress, actor=ACTOR, assignee=None)


def leave(db: Connection, issue: Issue, run: Run, message: str) -> None:
    """Keep the status that a person set. Only drop our assignment, and comment on a landing."""
    if issue.status == CLOSED:
        return
    if issue.assignee == backlog.assignee_of(run.executor_id):
        issue = changes.edit(db, issue, assignee=None)
    if run.commit_id:
        changes.comment(db, issue, message, author=ACTOR)


def restore(project: Repository, db: Connection, issue: Issue, run: Run) -> None:
    """Release the claim of a manual run. Only those begun by earlier versions have one."""
    if not backlog.is_claimed_by(issue, run):
        return
    if run.errand == ManualAction.SUBMIT:
        changes.move(db, issue, IN_PROGRESS, assignee=project.user)
    elif run.detail is not None:  # the close reason that the claim wiped
        changes.move(db, issue, CLOSED, why=run.detail, assignee=None)
    else:
        backlog.park(db, issue, f"{run.id} was interrupted, and landed nothing.")


def mark_undone(db: Connection, run: Run) -> None:
    """If this run landed a revert, mark the reverted landing as undone."""
    if run.is_undo and run.commit_id and (landing := intents.reverted_by(db, run)):
        transitions.mark_undone(db, landing.id, by=run)
        reopen_duplicates(db, run.issue_id)
