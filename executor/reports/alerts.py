"""What went wrong in the latest night, apart from the issues that wait in the inbox."""

from collections.abc import Iterator

from executor.outcome import Cause
from executor.reports.night import Night
from storage import times
from storage.database import Connection
from storage.ledger import events
from storage.ledger.events import EventKind
from storage.ledger.executors import ExecutorRow
from storage.model import Json

DIED = "An executor died. `vc cleanup` saves its work, and `vc execute` carries on."
DIED_AND_SAVED = "An executor died, and its work is saved. `vc execute` carries on."


def alerts(db: Connection, night: Night | None) -> list[Json]:
    """Return why work has come to a halt that nobody asked for.

    An executor's alert lasts until another starts in its clone.
    """
    if not night:
        return []
    stops = events.of_kinds(db, [EventKind.STOPPED], night.started_at)
    gave_up = {stop.executor_id for stop in stops if stop.data.get("gave_up")}
    return [
        {
            "kind": kind,
            "message": message,
            "executor": row.id,
            "clone": row.clone,
            "at": times.format_utc(at),
        }
        for row in night.executors
        if not _is_replaced(night, row)
        for kind, message, at in _troubles(night, row, has_given_up=row.id in gave_up)
    ]


def warnings(db: Connection, night: Night | None) -> list[Json]:
    """Return the night's warnings. One that was repeated is given once, as it last came."""
    found = events.of_kinds(db, [EventKind.WARNING], night.started_at) if night else []
    return [event.as_json() for event in {(it.issue_id, it.message): it for it in found}.values()]


def _is_replaced(night: Night, row: ExecutorRow) -> bool:
    end = night.ends[row.id]
    return any(it.clone == row.clone and it.started_at > end for it in night.executors)


def _troubles(
    night: Night, row: ExecutorRow, *, has_given_up: bool
) -> Iterator[tuple[str, str, int]]:
    end = night.ends[row.id]
    last_run = next((run for run in reversed(night.runs) if run.executor_id == row.id), None)
    if row.crashed:
        yield "died", DIED_AND_SAVED, end
    elif not row.ended_at and row.id not in night.alive:
        yield "died", DIED, end
    elif last_run and last_run.cause == Cause.LOGIN:
        yield "login", str(last_run.detail), last_run.ended_at or end
    elif has_given_up:
        yield "gave_up", f"An executor could not go on. {row.stop_reason}", end
