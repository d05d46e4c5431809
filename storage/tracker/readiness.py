"""Which issues are ready and which are blocked, by the rules of Beads 1.0.

Nothing is cached: each answer is worked out from the links, so none can go stale.
"""

import sys

from storage import times
from storage.database import Connection
from storage.model import Issue
from storage.tracker import blocking
from storage.tracker.blocking import has_child, unfinished
from storage.tracker.queries import EVERYTHING, ORDERS, Filter, labelled, matching, page_of_ids

__all__ = ["DUE", "blocked", "has_child", "ready", "tally", "unfinished", "unfinished_issues"]
PAGE_GROWTH = 4

_OWN_TURN = "i.status = 'open' AND i.is_work AND coalesce(i.defer_until, 0) <= :now"
_DEFERS = """up.type = 'parent-child' AND parent.id = up.depends_on_id
    AND parent.status != 'tombstone' AND parent.defer_until > :now"""
# The condition that only a blocker can keep the issue `i` from being ready. It needs `now`.
DUE = f"""{_OWN_TURN} AND NOT EXISTS (
    SELECT 1 FROM dependencies up CROSS JOIN issues parent
    WHERE up.issue_id = i.id AND {_DEFERS})"""
# The same, faster for every issue and slower for a few.
_DUE_OF_ALL = f"""{_OWN_TURN} AND i.id NOT IN (
    SELECT up.issue_id FROM issues parent CROSS JOIN dependencies up WHERE {_DEFERS})"""


def ready(
    db: Connection,
    keep: Filter = EVERYTHING,
    *,
    order: str = ORDERS["priority"],
    limit: int | None = None,
    now: int | None = None,
) -> list[Issue]:
    """Return the ready issues. With a limit, growing pages are read until enough are found."""
    free: list[str] = []
    wanted, now = limit or sys.maxsize, now or times.now()
    rows = range(min(wanted * PAGE_GROWTH, sys.maxsize))
    while len(free) < wanted:
        due = page_of_ids(db, keep, where=DUE, order=order, rows=rows, now=now)
        held = blocking.above(db, due).held
        free += [issue_id for issue_id in due if issue_id not in held]
        if len(due) < len(rows):
            break
        rows = range(rows.stop, rows.stop * PAGE_GROWTH)
    return matching(db, Filter(ids=free[:wanted]), order=order)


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
    ids = page_of_ids(db, keep, where=unfinished("i"), order="1", rows=range(sys.maxsize))
    blocks = blocking.above(db, ids)
    issues = matching(db, Filter(ids=[issue_id for issue_id in ids if issue_id in blocks.held]))
    return [(issue, blocks.blockers(issue.id)) for issue in issues]


def tally(db: Connection) -> tuple[int, int]:
    """Count the ready and the blocked issues."""
    sql = f"SELECT i.id, {_DUE_OF_ALL} FROM issues i WHERE {unfinished('i')}"
    is_due = db.mapping(sql, now=times.now())
    held = blocking.everywhere(db, is_due).held
    return sum(is_due.values()) - sum(is_due[issue_id] for issue_id in held), len(held)
