"""Queries for the issues that the executor may claim, and for why it may not claim the others."""

from collections.abc import Iterator, Sequence

from storage import times
from storage.database import Connection
from storage.ledger import holds, revisions
from storage.ledger.runs import AWAITING_MERGE
from storage.model import EPIC, Issue
from storage.tracker import change_log, queries, readiness
from storage.tracker.epics import FINISHED_EPIC
from storage.tracker.queries import WORK_ORDER, Filter, labelled

ASSIGNED_TO_US = "(substr(i.assignee, 1, 3) = 'vc:' OR i.assignee = 'ai-supervisor')"
_HAS_RUN = "EXISTS (SELECT 1 FROM runs WHERE issue_id = i.id AND {})".format
HAS_LIVE_RUN = _HAS_RUN("outcome = 'running'")

# Each reason not to claim an issue, with its condition on the issue `i`.
_NOT_OURS = {
    "an epic": f"i.issue_type = '{EPIC}'",
    "assigned to someone else": f"i.assignee != '' AND NOT {ASSIGNED_TO_US}",
}
_PERMANENT = _NOT_OURS | {
    "in someone else's hands": f"i.status = 'in_progress' AND NOT {ASSIGNED_TO_US}",
    "not a piece of work": "NOT i.is_work",
}
_EXCLUSIONS = _NOT_OURS | {
    "has open children": readiness.has_child("i"),
    "being worked on": HAS_LIVE_RUN,
    "in a pull request": _HAS_RUN(AWAITING_MERGE),
    "its landing has yet to leave the target": _HAS_RUN(revisions.LEAVING),
    "waits for the revision of work that it built on": revisions.AWAITS_REVISION,
}
_CANDIDATE = " AND ".join([readiness.DUE, *(f"NOT ({sql})" for sql in _EXCLUSIONS.values())])


def claimable(
    db: Connection, scope: Filter, urgent_labels: Sequence[str], limit: int | None, *, lock: bool
) -> list[Issue]:
    """Return the claimable issues: those with each urgent label in turn, and then the rest."""
    found: dict[str, Issue] = {}
    for page in pages_of_ids(db, scope, urgent_labels):
        free, now = Filter(ids=page), times.now()
        issues = queries.matching(
            db, free, where=_CANDIDATE, order=WORK_ORDER, limit=limit, lock=lock, now=now
        )
        found |= {issue.id: issue for issue in issues}
        if limit and len(found) >= limit:
            return list(found.values())[:limit]
    return list(found.values())


def pages_of_ids(
    db: Connection, scope: Filter, urgent_labels: Sequence[str]
) -> Iterator[list[str]]:
    """Yield the ids of the claimable issues in that order, unlocked. An id can come twice."""
    for tier in (*map(labelled, urgent_labels), "TRUE"):
        where = f"{tier} AND {_CANDIDATE}"
        yield from holds.free_in_pages(db, scope, where=where, order=WORK_ORDER, now=times.now())


def stamp(db: Connection) -> object:
    """Return a value that changes whenever the claimable issues may have, and is quick to find.

    They depend on the issues, on the time and on runs. The change log must have been started.
    """
    now = times.now()
    sizes = "SELECT count(*), count(CASE WHEN defer_until > :now THEN 1 END) FROM issues"
    tried = f"SELECT i.id FROM issues i WHERE i.id IN (SELECT issue_id FROM runs) AND {_CANDIDATE}"
    return change_log.stamp(db), db.rows(sizes, now=now), set(db.column(tried, now=now))


def exclusions(db: Connection, scope: Filter) -> dict[str, str]:
    """Map each unfinished issue that is excluded from claiming to the first reason."""
    reasons: dict[str, str] = {}
    for reason, sql in _EXCLUSIONS.items():
        for issue in queries.matching(db, scope, where=f"{readiness.unfinished('i')} AND ({sql})"):
            reasons.setdefault(issue.id, reason)
    return reasons


def permanent_exclusion(db: Connection, issue_id: str) -> str | None:
    """Return a reason not to claim the issue that waiting will not remove, if there is one."""
    only = Filter(ids=[issue_id])
    return next((it for it, sql in _PERMANENT.items() if queries.count(db, only, where=sql)), None)


def claimed_without_a_run(db: Connection) -> list[Issue]:
    """Return the issues that an executor has claimed and that have no running run."""
    stale = f"i.status = 'in_progress' AND {ASSIGNED_TO_US} AND NOT {HAS_LIVE_RUN}"
    return queries.matching(db, where=stale, order="i.assignee")


def finished_epics(db: Connection, label: str) -> list[Issue]:
    """Return the open epics with this label whose children are all closed."""
    return queries.matching(db, where=f"{labelled(label)} AND {FINISHED_EPIC}")


def with_prerequisites(db: Connection, issue_id: str) -> list[str]:
    """Return the ids of the issue, and of its blockers and children at any depth."""
    return db.column(
        """WITH RECURSIVE needed (id) AS (
                SELECT :id
                UNION
                SELECT CASE d.type WHEN 'blocks' THEN d.depends_on_id ELSE d.issue_id END
                FROM needed JOIN dependencies d
                  ON d.type = 'blocks' AND d.issue_id = needed.id
                  OR d.type = 'parent-child' AND d.depends_on_id = needed.id)
            SELECT id FROM needed""",
        id=issue_id,
    )
