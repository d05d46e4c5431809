"""What the commands that refuse a landed issue say instead."""

from executor.errors import ExecutorError
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import CLOSED, Issue


def revise_hint(db: Connection, issue: Issue) -> str:
    """Return a sentence to add to a refusal if the issue is closed and has a landing, else ""."""
    if issue.status == CLOSED and runs.standing_landing(db, issue.id):
        return f" To ask for changes to its landing: vc revise {issue.id} -m TEXT"
    return ""


def require_as_seen(run: Run, seen: str | None) -> None:
    """Raise if the person was shown other work than that which would be acted on."""
    if seen not in (None, run.id):
        raise ExecutorError(
            f"The latest work on {run.issue_id} is that of {run.id}, not {seen}, so nothing was "
            f"done. Look at it first: `vc diff {run.id}`."
        )
