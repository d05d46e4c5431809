"""Reopen the issues that were closed on the strength of a landing that no longer stands."""

from executor.backlog import ACTOR
from storage.database import Connection
from storage.model import BLOCKS, CLOSED, DUPLICATES, OPEN
from storage.tracker import changes, dependencies, lookup

# How vc's close reasons begin. A merged duplicate rests on no landing: its text is in the other.
SETTLED_BY = "Duplicate of {id}, says "
MERGED_INTO = "Duplicate of {id} and merged into it, says "
REOPENED = "Reopened: it was closed because {id} had settled it, and that work was taken back."


def reopen_duplicates(db: Connection, issue_id: str) -> None:
    """Reopen what vc closed as settled by this issue, to wait for it. Safe to repeat.

    The issue's next landing may differ, so each of them is then looked at again.
    """
    for copy in dependencies.dependents(db, issue_id, DUPLICATES):
        reason = copy.text("close_reason")
        if copy.status == CLOSED and reason.startswith(SETTLED_BY.format(id=issue_id)):
            unlinked = dependencies.remove(db, copy, issue_id)
            changes.move(db, unlinked, OPEN, why=REOPENED.format(id=issue_id), actor=ACTOR)
            dependencies.add_unless_circular(db, lookup.get(db, copy.id), issue_id, BLOCKS, ACTOR)
