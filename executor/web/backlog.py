"""The backlog as the page draws it: a list, and a graph."""

from executor.backlog import NEEDS_HUMAN, NO_AUTO_CLAIM, in_order, skipped
from storage.database import Connection
from storage.model import OPEN, Issue, Json
from storage.tracker.queries import EVERYTHING


def outline(db: Connection, limit: int) -> Json:
    """Return the unfinished issues, ready ones first, and the dependencies among them."""
    unfinished = [*((it, None) for it in in_order(db, EVERYTHING)), *skipped(db, EVERYTHING)]
    shown = {issue.id: (issue, why) for issue, why in unfinished[:limit]}
    return {
        "total": len(unfinished),
        "issues": [_entry(issue, why) for issue, why in shown.values()],
        "edges": [
            {"issue": issue.id, "depends_on": edge["depends_on_id"], "type": edge["type"]}
            for issue, _ in shown.values()
            for edge in issue.dependencies
            if edge["depends_on_id"] in shown
        ],
    }


def _entry(issue: Issue, why_skipped: str | None) -> Json:
    return {
        "id": issue.id,
        "title": issue.title,
        "priority": issue.priority,
        "type": issue.type,
        "state": _state(issue) if why_skipped else "ready",
        "why": why_skipped,
    }


def _state(issue: Issue) -> str:
    if NEEDS_HUMAN in issue.labels:
        return "needs_you"
    if issue.status != OPEN:
        return issue.status
    return "proposed" if NO_AUTO_CLAIM in issue.labels else "waiting"
