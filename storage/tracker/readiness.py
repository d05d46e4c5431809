"""Which issues are ready and which are blocked, by the rules of Beads 1.0.

Nothing is cached: each candidate looks up its own ancestors, so no answer can go stale.
"""

from collections import defaultdict

from storage import times
from storage.database import Connection
from storage.model import Issue
from storage.tracker.link_types import BLOCKING, WAITS_FOR
from storage.tracker.queries import EVERYTHING, ORDERS, Filter, labelled, matching


def unfinished(issue: str) -> str:
    """Return the SQL condition that the issue with this alias is unfinished."""
    return f"{issue}.status NOT IN ('closed', 'pinned', 'tombstone')"


def has_child(parent: str, condition: str = unfinished("child")) -> str:
    """Return the SQL condition that the issue `parent` has a `child` that meets `condition`."""
    return f"""EXISTS (
        SELECT 1 FROM dependencies kin JOIN issues child ON child.id = kin.issue_id
        WHERE kin.depends_on_id = {parent}.id AND kin.type = 'parent-child' AND {condition})"""


# Whether the edge `d`, to the issue `target`, would hold as a `waits-for`; and whether it holds.
STILL_WAITS = f"""target.status != 'tombstone' AND {has_child("target")}
    AND NOT (d.any_child AND {has_child("target", "child.status = 'closed'")})"""
_HOLDS = f"""(
    d.type IN {BLOCKING} AND {unfinished("target")} OR d.type = '{WAITS_FOR}' AND {STILL_WAITS})"""

# Being held passes down from parent to child, but not through a finished issue.
_HELD = f"""EXISTS (
    WITH RECURSIVE lineage (id) AS (
        SELECT i.id
        UNION
        SELECT parent.id FROM lineage
        CROSS JOIN dependencies up CROSS JOIN issues parent
        WHERE up.issue_id = lineage.id AND up.type = 'parent-child'
          AND parent.id = up.depends_on_id AND {unfinished("parent")})
    SELECT 1 FROM lineage CROSS JOIN dependencies d CROSS JOIN issues target
    WHERE d.issue_id = lineage.id AND target.id = d.depends_on_id AND {_HOLDS})"""

_DEFERRED = """(coalesce(i.defer_until, 0) > :now OR EXISTS (
    SELECT 1 FROM dependencies up JOIN issues parent ON parent.id = up.depends_on_id
    WHERE up.issue_id = i.id AND up.type = 'parent-child'
      AND parent.status != 'tombstone' AND parent.defer_until > :now))"""

# Conditions on the issue `i`. DUE and READY need the parameter `now`.
DUE = f"i.status = 'open' AND i.is_work AND NOT {_DEFERRED}"
READY = f"{DUE} AND NOT {_HELD}"
HELD_UP = f"{unfinished('i')} AND {_HELD}"


def ready(
    db: Connection,
    keep: Filter = EVERYTHING,
    *,
    order: str = ORDERS["priority"],
    limit: int | None = None,
) -> list[Issue]:
    return matching(db, keep, where=READY, order=order, limit=limit, now=times.now())


def unfinished_issues(
    db: Connection,
    keep: Filter = EVERYTHING,
    *,
    label: str | None = None,
    order: str = ORDERS["priority"],
) -> list[Issue]:
    """Return the unfinished issues. `label` is one of our constants, never a user's text."""
    where = f"{labelled(label)} AND {unfinished('i')}" if label else unfinished("i")
    return matching(db, keep, where=where, order=order)


def blocked(db: Connection, keep: Filter = EVERYTHING) -> list[tuple[Issue, list[str]]]:
    """Return each blocked issue with its own blockers, or else with its blocked parents."""
    issues = matching(db, keep, where=HELD_UP)
    ids = [issue.id for issue in issues]
    own = _targets(db, ids, "target", _HOLDS)
    inherited = _targets(db, ids, "i", f"d.type = 'parent-child' AND {HELD_UP}")
    return [(issue, own.get(issue.id) or inherited[issue.id]) for issue in issues]


def tally(db: Connection) -> tuple[int, int]:
    """Count the ready and the blocked issues, looking up each ancestry only once."""
    sql = f"""SELECT CASE WHEN {_HELD} THEN 'held' WHEN {DUE} THEN 'ready' END
              FROM issues i WHERE {unfinished("i")}"""
    states = db.column(sql, now=times.now())
    return states.count("ready"), states.count("held")


def _targets(db: Connection, ids: list[str], alias: str, condition: str) -> dict[str, list[str]]:
    sql = f"""SELECT DISTINCT edge.issue_id, edge.depends_on_id FROM (
        SELECT d.issue_id, d.depends_on_id
        FROM dependencies d JOIN issues {alias} ON {alias}.id = d.depends_on_id
        WHERE d.issue_id IN :ids AND {condition}) edge ORDER BY 1, 2"""
    targets = defaultdict(list)
    for issue_id, target in db.stream(sql, ids=ids):
        targets[issue_id].append(target)
    return targets
