"""Count issues for `bd stats`."""

from typing import NamedTuple

from storage import model, times
from storage.database import Connection
from storage.tracker.epics import FINISHED_EPIC
from storage.tracker.lookup import EXISTS
from storage.tracker.readiness import tally


class Summary(NamedTuple):
    """Blocked and ready are the lengths of those lists. Deleted issues are not in the total."""

    total_issues: int
    open_issues: int
    in_progress_issues: int
    closed_issues: int
    blocked_issues: int
    deferred_issues: int
    ready_issues: int
    pinned_issues: int
    tombstone_issues: int
    epics_eligible_for_closure: int
    average_lead_time_hours: float


def summary(db: Connection) -> Summary:
    counts = db.stream("SELECT status, count(*) FROM issues GROUP BY status")
    by_status = {row[0]: row[1] for row in counts}
    deleted = by_status.pop(model.TOMBSTONE, 0)
    [(lead_time, finished_epics)] = db.rows(
        f"""SELECT coalesce(avg(i.closed_at - i.created_at), 0),
                   count(CASE WHEN {FINISHED_EPIC} AND {EXISTS} THEN 1 END) FROM issues i"""
    )
    ready, blocked = tally(db)
    return Summary(
        total_issues=sum(by_status.values()),
        open_issues=by_status.get(model.OPEN, 0),
        in_progress_issues=by_status.get(model.IN_PROGRESS, 0),
        closed_issues=by_status.get(model.CLOSED, 0),
        blocked_issues=blocked,
        deferred_issues=by_status.get(model.DEFERRED, 0),
        ready_issues=ready,
        pinned_issues=by_status.get(model.PINNED, 0),
        tombstone_issues=deleted,
        epics_eligible_for_closure=finished_epics,
        average_lead_time_hours=round(float(lead_time) / times.HOUR, 4),
    )
