"""Say what still holds an issue back, after a change that looks as if it let the issue go."""

from collections.abc import Iterator

from storage import times
from storage.database import Connection
from storage.ledger import claimable, holds
from storage.ledger.holds import Hold, Kind
from storage.model import BLOCKED, DEFERRED, EPIC, OPEN, Issue
from storage.tracker import lookup, queries, readiness
from storage.tracker.queries import Filter


def warnings(db: Connection, issue: Issue) -> Iterator[str]:
    """Yield a warning for each thing that keeps it out of `bd ready`, or keeps `vc` off it."""
    only = Filter(ids=[issue.id])
    is_ready = readiness.ready(db, only)
    if issue.status not in (OPEN, BLOCKED, DEFERRED) or (is_ready and issue.type == EPIC):
        return
    status = [] if issue.status == OPEN else [Hold(Kind.STATUS, issue.status)]
    start = f"{issue.id} is ready, but vc skips it" if is_ready else f"{issue.id} is not ready"
    for reason in dict.fromkeys(
        _explained(db, issue, it) for it in status + holds.on(db, issue.id)
    ):
        yield f"{start}: it is {reason}"
    if issue.assignee and not queries.count(db, only, where=claimable.ASSIGNED_TO_US):
        cure = f"To free it: `bd update {issue.id} --assignee ''`."
        yield f"{issue.id} is still assigned to {issue.assignee}, so vc skips it. {cure}"


def _explained(db: Connection, issue: Issue, hold: Hold) -> str:
    holder = lookup.get(db, hold.ancestor) if hold.ancestor else issue
    state = hold.reason.removeprefix(f"under {holder.id}, which is ")
    if state == DEFERRED:
        until = holder.time("defer_until")
        when = f" until {times.format_local(until)}" if until else ""
        return f"{hold.reason}{when}. Use `bd undefer {holder.id}`."
    if hold.kind is Kind.STATUS:
        return f"{hold.reason}. Use `bd update {holder.id} --status open`."
    if state.startswith("labelled "):
        return f"{hold.reason}. Take that off with `bd label remove`."
    return f"{hold.reason}. See `bd show {holder.id}`."
