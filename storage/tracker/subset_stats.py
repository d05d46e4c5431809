"""Count some of the issues, for `bd stats --assigned`."""

from collections import Counter

from storage import model, times
from storage.database import Connection
from storage.tracker import queries, readiness
from storage.tracker.epics import FINISHED_EPIC
from storage.tracker.queries import Filter
from storage.tracker.stats import Summary


def summary_of(db: Connection, keep: Filter) -> Summary:
    issues = queries.matching(db, keep)
    by_status = Counter(issue.status for issue in issues)
    leads = [closed - it.created_at for it in issues if (closed := it.time("closed_at"))]
    return Summary(
        total_issues=len(issues),
        open_issues=by_status[model.OPEN],
        in_progress_issues=by_status[model.IN_PROGRESS],
        closed_issues=by_status[model.CLOSED],
        blocked_issues=len(readiness.blocked(db, keep)),
        deferred_issues=by_status[model.DEFERRED],
        ready_issues=len(readiness.ready(db, keep)),
        pinned_issues=by_status[model.PINNED],
        tombstone_issues=0,
        epics_eligible_for_closure=queries.count(db, keep, where=FINISHED_EPIC),
        average_lead_time_hours=round(sum(leads) / (len(leads) or 1) / times.HOUR, 4),
    )
