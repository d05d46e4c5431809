"""Add, remove and follow links. A link is stored on the issue that waits, or on the child."""

from storage import times
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import PARENT_CHILD, Issue
from storage.tracker import changes, link_types, lookup
from storage.tracker.readiness import unfinished

BLOCKING_TYPES = link_types.BLOCKING
MAX_TYPE_BYTES = 50


def add(
    db: Connection, issue: Issue, target_id: str, kind: str, *, actor: str, metadata: str = "{}"
) -> Issue:
    """Make `issue` depend on the target. Adding an edge that is there already changes nothing."""
    if not 0 < len(kind.encode(errors="replace")) <= MAX_TYPE_BYTES:
        raise InvalidInput(f"A dependency's type has 1 to {MAX_TYPE_BYTES} bytes, as in `blocks`.")
    if (existing := edge_type(issue, target_id)) == kind:
        return issue
    if existing and link_types.intended(existing) == kind:  # it was stored misspelled
        issue = remove(db, issue, target_id)
    elif existing:
        raise InvalidInput(
            f"{issue.id} already depends on {target_id} with the type {existing!r}. "
            f"Remove that first: `bd dep remove {issue.id} {target_id}`."
        )
    if target_id == issue.id or _leads_to(db, target_id, issue.id, kind):
        raise InvalidInput(
            f"Making {issue.id} depend on {target_id} would create a cycle. "
            f"See what {target_id} waits for with `bd show {target_id}`."
        )
    edge = {"issue_id": issue.id, "depends_on_id": target_id, "type": kind}
    edge |= {"created_at": times.format_utc(times.now()), "created_by": actor, "metadata": metadata}
    return changes.edit(db, issue, dependencies=[*issue.dependencies, edge])


def add_unless_circular(
    db: Connection, issue: Issue, target_id: str, kind: str, actor: str
) -> Issue:
    """Add an edge in place of one that holds nothing up, unless the two would wait for ever."""
    existing = edge_type(issue, target_id)
    is_circular = waits_for(db, target_id, issue.id) or _leads_to(db, target_id, issue.id, kind)
    if is_circular or existing in link_types.ORDERING:
        return issue
    return add(
        db, remove(db, issue, target_id) if existing else issue, target_id, kind, actor=actor
    )


def remove(db: Connection, issue: Issue, target_id: str) -> Issue:
    if not edge_type(issue, target_id):
        raise InvalidInput(f"{issue.id} does not depend on {target_id}. See `bd show {issue.id}`.")
    others = [edge for edge in issue.dependencies if edge["depends_on_id"] != target_id]
    return changes.edit(db, issue, dependencies=others)


def edge_type(issue: Issue, target_id: str) -> str | None:
    edges = (edge for edge in issue.dependencies if edge["depends_on_id"] == target_id)
    return next((edge["type"] for edge in edges), None)


def targets(db: Connection, issue: Issue, kind: str) -> list[Issue]:
    return list(lookup.find_all(db, issue.depends_on(kind)).values())


def dependents(db: Connection, issue_id: str, kind: str) -> list[Issue]:
    edges = "SELECT issue_id FROM dependencies WHERE depends_on_id = :id AND type = :kind"
    return lookup.select(db, f"i.id IN ({edges}) ORDER BY i.created_at", id=issue_id, kind=kind)


def all_dependents(db: Connection, issues: list[Issue]) -> list[Issue]:
    """Return the other issues from which links of any type lead to one of these."""
    reached = """WITH RECURSIVE reached (id) AS (
            SELECT issue_id FROM dependencies WHERE depends_on_id IN :ids
            UNION
            SELECT d.issue_id FROM reached JOIN dependencies d ON d.depends_on_id = reached.id)
        SELECT id FROM reached"""
    condition = f"i.id IN ({reached}) AND i.id NOT IN :ids ORDER BY i.id"
    return lookup.select(db, condition, ids=[issue.id for issue in issues])


def waits_for(db: Connection, issue_id: str, other_id: str) -> bool:
    """Whether the issue can only be finished after the other, or shares the other's blockers.

    An issue waits for its blockers and its children. Of a parent it inherits only the blockers.
    """
    sql = f"""WITH RECURSIVE awaited (id, whole) AS (
            SELECT :issue, TRUE
            UNION
            SELECT next.id, d.type != 'parent-child' OR d.issue_id = next.id FROM awaited
            JOIN dependencies d
              ON d.issue_id = awaited.id AND d.type IN :upwards
              OR d.depends_on_id = awaited.id AND d.type = 'parent-child' AND awaited.whole
            JOIN issues next ON {unfinished("next")} AND next.id =
                 CASE WHEN d.issue_id = awaited.id THEN d.depends_on_id ELSE d.issue_id END)
        SELECT 1 FROM awaited WHERE id = :other"""
    return bool(db.value(sql, issue=issue_id, other=other_id, upwards=link_types.ORDERING))


def _leads_to(db: Connection, start_id: str, goal_id: str, kind: str) -> bool:
    """Whether links of this kind lead from start to goal. Only blocking and parent links count."""
    sql = """WITH RECURSIVE reached (id) AS (
            SELECT :start
            UNION
            SELECT d.depends_on_id FROM reached
            JOIN dependencies d ON d.issue_id = reached.id AND d.type IN :kinds)
        SELECT 1 FROM reached WHERE id = :goal"""
    kinds = [PARENT_CHILD] if kind == PARENT_CHILD else BLOCKING_TYPES
    return kind in kinds and bool(db.value(sql, start=start_id, goal=goal_id, kinds=kinds))
