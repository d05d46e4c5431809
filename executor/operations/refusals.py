"""What the commands that refuse a landed issue say instead."""

from storage.database import Connection
from storage.ledger import runs
from storage.model import CLOSED, Issue


def revise_hint(db: Connection, issue: Issue) -> str:
    """Return a sentence to add to a refusal if the issue is closed and has a landing, else ""."""
    if issue.status == CLOSED and runs.standing_landing(db, issue.id):
        return f" To ask for changes to its landing: vc revise {issue.id} -m TEXT"
    return ""
