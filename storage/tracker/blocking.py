"""Find the issues that are held up, by their own blockers or by an ancestor's.

The links are read once and followed here, so the cost does not depend on how deep parents go.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from storage.database import Connection, Row
from storage.model import PARENT_CHILD
from storage.tracker.link_types import BLOCKING, WAITS_FOR


def unfinished(issue: str) -> str:
    """Return the SQL condition that the issue with this alias is unfinished."""
    return f"{issue}.status NOT IN ('closed', 'pinned', 'tombstone')"


def has_child(parent: str, condition: str = unfinished("child")) -> str:
    """Return the SQL condition that the issue `parent` has a `child` that meets `condition`."""
    return f"""EXISTS (
        SELECT 1 FROM dependencies kin JOIN issues child ON child.id = kin.issue_id
        WHERE kin.depends_on_id = {parent}.id AND kin.type = 'parent-child' AND {condition})"""


# Whether the edge `d`, to the issue `target`, would hold as a `waits-for`.
STILL_WAITS = f"""target.status != 'tombstone' AND {has_child("target")}
    AND NOT (d.any_child AND {has_child("target", "child.status = 'closed'")})"""

# The links `d` that may hold an issue up. The last two columns say whether it is a parent's, and
# whether it holds even if its target is finished.
_LINK = f"d.issue_id, d.depends_on_id, d.type = '{PARENT_CHILD}', d.type = '{WAITS_FOR}'"
_MAY_HOLD = f"""(d.type IN {BLOCKING} OR d.type = '{PARENT_CHILD}' OR d.type = '{WAITS_FOR}'
    AND EXISTS (SELECT 1 FROM issues target WHERE target.id = d.depends_on_id AND {STILL_WAITS}))"""


class Blocks:
    """What a set of links holds up. Being held passes down, but not through a finished issue."""

    def __init__(self, links: Iterable[Row], unfinished_ids: Container[str]) -> None:
        self._own: dict[str, list[str]] = defaultdict(list)
        self._inherited: dict[str, list[str]] = defaultdict(list)
        children = defaultdict(list)
        for issue_id, target, is_parent, is_waiting in links:
            if issue_id in unfinished_ids and (is_waiting or target in unfinished_ids):
                if is_parent:
                    children[target].append(issue_id)
                else:
                    self._own[issue_id].append(target)
        self.held = set(self._own)
        pending = list(self.held)
        for parent in pending:
            for child in children.get(parent, ()):
                self._inherited[child].append(parent)
                if child not in self.held:
                    self.held.add(child)
                    pending.append(child)

    def blockers(self, issue_id: str) -> list[str]:
        """Return the issue's own blockers, or else its blocked parents."""
        return sorted(set(self._own.get(issue_id) or self._inherited[issue_id]))


def above(db: Connection, ids: Sequence[str]) -> Blocks:
    """Return the blocks on these issues and on their ancestors."""
    links = db.rows(
        f"""WITH RECURSIVE lineage (id) AS (
                SELECT id FROM issues WHERE id IN :ids
                UNION
                SELECT up.depends_on_id FROM lineage CROSS JOIN dependencies up
                WHERE up.issue_id = lineage.id AND up.type = '{PARENT_CHILD}')
            SELECT {_LINK} FROM lineage CROSS JOIN dependencies d
            WHERE d.issue_id = lineage.id AND {_MAY_HOLD}""",
        ids=ids,
    )
    sql = f"SELECT i.id FROM issues i WHERE i.id IN :ids AND {unfinished('i')}"
    linked = {issue_id for link in links for issue_id in link[:2]}
    return Blocks(links, set(db.column(sql, ids=sorted(linked))))


def everywhere(db: Connection, unfinished_ids: Container[str]) -> Blocks:
    """Return the blocks of the whole tracker, given all its unfinished issues."""
    links = db.stream(f"SELECT {_LINK} FROM dependencies d WHERE {_MAY_HOLD}")
    return Blocks(links, unfinished_ids)
