"""Count the closed children of each open epic."""

from typing import NamedTuple

from storage.database import Connection
from storage.model import CLOSED, EPIC, Issue
from storage.tracker import lookup, queries
from storage.tracker.queries import Filter
from storage.tracker.readiness import has_child

_ANY_CHILD = has_child("i", "child.status != 'tombstone'")
_OPEN_CHILD = has_child("i", "child.status NOT IN ('closed', 'tombstone')")
_OPEN_EPIC = f"i.issue_type = '{EPIC}' AND i.status != 'closed'"
FINISHED_EPIC = f"{_OPEN_EPIC} AND {_ANY_CHILD} AND NOT {_OPEN_CHILD}"


class Progress(NamedTuple):
    epic: Issue
    total_children: int
    closed_children: int

    @property
    def eligible_for_close(self) -> bool:
        return 0 < self.total_children == self.closed_children


def finished(db: Connection) -> list[Issue]:
    """Return the open epics whose children are all closed."""
    return queries.matching(db, where=FINISHED_EPIC)


def progress(db: Connection) -> list[Progress]:
    epics = queries.matching(db, Filter(types=[EPIC], not_statuses=[CLOSED]))
    children = db.stream(
        f"""SELECT d.depends_on_id, count(*), count(i.closed_at)
            FROM dependencies d JOIN issues i ON i.id = d.issue_id
            WHERE d.depends_on_id IN :ids AND d.type = 'parent-child' AND {lookup.EXISTS}
            GROUP BY d.depends_on_id""",
        ids=[epic.id for epic in epics],
    )
    counts = {epic_id: (total, closed) for epic_id, total, closed in children}
    return [Progress(epic, *counts.get(epic.id, (0, 0))) for epic in epics]
