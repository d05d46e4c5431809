"""End the deferrals whose date has passed.

The status itself changes, so that no reader of it needs a rule for deferrals that are over.
"""

from storage import times
from storage.codec import decode
from storage.database import Connection
from storage.model import DEFERRED, OPEN, Issue

_OVER = "FROM issues WHERE status = 'deferred' AND defer_until <= :now"


def any_is_over(db: Connection) -> bool:
    return bool(db.value(f"SELECT 1 {_OVER} LIMIT 1", now=times.now()))


def end_those_over(db: Connection) -> None:
    """Open them. Every clone writes the same line, which is older than any person's edit."""
    for line in db.column(f"SELECT line {_OVER}", now=times.now()):
        from storage.tracker import changes  # a read rarely needs it

        changes.move(db, decode(line), OPEN, backdated=True, defer_until=None)


def has_only_ended(before: Issue, after: Issue) -> bool:
    """Whether any clone that has `before` would make `after` of it by itself."""
    until = before.time("defer_until")
    if before.status != DEFERRED or until is None or until > times.now():
        return False
    return after == before.changed(
        status=OPEN, defer_until=None, updated_at=after.text("updated_at")
    )
