"""Find and delete issues that somebody filed to try the tracker out."""

import re

from storage.database import Connection
from storage.model import TOMBSTONE, Issue
from storage.tracker import changes, lookup

# The whole title must say so: "Test the checkout" is work.
_TRIAL = re.compile(r"(test|benchmark|sample|tmp|temp|debug|dummy)( (issue|task|bug|epic))? ?\d*")


def suspects(db: Connection) -> list[Issue]:
    """Return the issues titled like `Test issue 3` that have no other text and no dependents."""
    unlinked = """SELECT id, title_key FROM issues
                  WHERE id NOT IN (SELECT depends_on_id FROM dependencies)"""
    ids = [issue_id for issue_id, title in db.stream(unlinked) if _TRIAL.fullmatch(title)]
    written = ("description", "design", "acceptance_criteria", "notes", "comments")
    issues = lookup.find_all(db, ids).values()
    return [issue for issue in issues if not any(map(issue.fields.get, written))]


def clean(db: Connection, actor: str) -> list[Issue]:
    why = "Filed to try the tracker out"
    return [changes.move(db, issue, TOMBSTONE, why=why, actor=actor) for issue in suspects(db)]
