"""What becomes of an issue after a run, without undoing what a person did to it meanwhile."""

from executor import backlog
from executor.backlog import ACTOR
from executor.discovery.decision import was_rejected
from executor.outcome import (
    CLOSING,
    ManualAction,
    Next,
    Outcome,
    RunResult,
    special_next,
    what_next,
)
from executor.project import Project
from storage.database import Connection
from storage.ledger import requests, runs
from storage.ledger.requests import Ask
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, IN_PROGRESS, OPEN, Issue
from storage.tracker import changes


def next_step(project: Project, db: Connection, run: Run, ending: RunResult) -> Next:
    earlier = [other for other in runs.of_issue(db, run.issue_id) if other.id != run.id]
    was_stopped = ending.outcome not in CLOSING and requests.find(db, Ask.STOP, run.id)
    usual = what_next(ending, earlier, project.settings.max_attempts)
    # One that a person stopped would be claimed again at once.
    return special_next(run) or (Next.PARK if was_stopped else usual)


def as_a_part(ending: RunResult, why: str) -> RunResult:
    """Work that is already on the target stays there, but no longer closes its issue."""
    if ending.outcome is not Outcome.LANDED:
        return ending
    return RunResult(Outcome.PARTIAL, detail=f"{why} So it is not closed.\n{ending.detail}".strip())


def move(db: Connection, issue: Issue, run: Run, step: Next, account: str) -> None:
    if run.errand == ManualAction.UNDO and step is Next.PARK and _is_turned_down(issue):
        changes.comment(db, issue, account, author=ACTOR)
        return
    if run.errand:  # the person has now dealt with it
        issue = changes.edit(db, issue, labels=backlog.without_parking(issue))
    if step is Next.CLOSE:
        changes.move(db, issue, CLOSED, why=account, assignee=None)
    elif step is Next.AWAIT_MERGE:
        changes.move(db, issue, BLOCKED, why=account, actor=ACTOR, assignee=None)
    elif step is Next.PARK:
        backlog.park(db, issue, f"{account}\n\nTo hand it back: vc retry {issue.id} [-m TEXT]")
    else:
        progress = account if run.commit_id else ""
        changes.move(db, issue, OPEN, why=progress, actor=ACTOR, assignee=None)


def leave(db: Connection, issue: Issue, run: Run, account: str) -> None:
    """The status that a person gave it stands. It only learns of a landing, and loses our name."""
    if issue.status == CLOSED:
        return
    if issue.assignee == backlog.assignee_of(run.executor_id):
        issue = changes.edit(db, issue, assignee=None)
    if run.commit_id:
        changes.comment(db, issue, account, author=ACTOR)


def restore(project: Project, db: Connection, issue: Issue, run: Run) -> None:
    """Only an errand that an earlier version began has claimed its issue, and must put it back."""
    if not backlog.is_claimed_by(issue, run):
        return
    if run.errand == ManualAction.SUBMIT:
        changes.move(db, issue, IN_PROGRESS, assignee=project.user)
    elif run.detail is not None:  # the close reason that the claim wiped
        changes.move(db, issue, CLOSED, why=run.detail, assignee=None)
    else:
        backlog.park(db, issue, f"{run.id} was interrupted, and landed nothing.")


def mark_undone(db: Connection, run: Run) -> None:
    """With the moment at which the undo began, by which the two can be paired again."""
    reverted = run.errand == ManualAction.UNDO and run.commit_id
    if reverted and (landing := runs.standing_landing(db, run.issue_id)):
        runs.update(db, landing.id, undone_at=run.started_at)


def _is_turned_down(issue: Issue) -> bool:
    return issue.status == CLOSED and was_rejected(issue)
