"""`vc retry`: hand a parked issue back to the executor."""

from executor.backlog import skipped
from executor.errors import ExecutorError
from executor.operations.refusals import revise_hint
from executor.project.store import Store
from storage.ledger import events
from storage.ledger.events import EventKind
from storage.model import BLOCKED, OPEN, Issue
from storage.tracker import changes, hold_labels, lookup
from storage.tracker.queries import Filter


def retry(
    project: Store, issue_id: str, answer: str = "", *, if_waiting: bool = False
) -> tuple[Issue, str | None]:
    """Reopen the issue. Return it, and why it cannot be claimed yet, if it cannot.

    The answer is a comment, so it is committed with the tracker and reaches every later run.
    """
    author = project.user
    with project.session.writing() as db:
        issue = lookup.get(db, issue_id)
        if issue.status not in (BLOCKED, OPEN):
            hint = f"Use `bd reopen {issue.id}` first" if issue.time("closed_at") else "Let it end"
            cure = revise_hint(db, issue) or f" {hint}."
            raise ExecutorError(f"{issue.id} is {issue.status}, not waiting for you.{cure}")
        if if_waiting and issue.status == OPEN and hold_labels.NEEDS_HUMAN not in issue.labels:
            raise ExecutorError(f"{issue.id} was handed back meanwhile. See `bd show {issue.id}`.")
        labels = hold_labels.without(issue.labels, *hold_labels.HOLDING)
        message = f"{author} handed {issue.id} back."
        events.record(db, project.event(EventKind.RETRY, message, issue_id=issue.id))
        issue = changes.move(db, issue, OPEN, why=answer.strip(), actor=author, labels=labels)
        return issue, next((why for _, why in skipped(db, Filter(ids=[issue.id]))), None)
