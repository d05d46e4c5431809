"""Events: what happened, in order, in words and as data."""

import json
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum, auto

from storage import times
from storage.database import Connection
from storage.model import Json


class EventKind(StrEnum):
    """The values are stored, and published in `--json`."""

    # A run
    RUN_STARTED = auto()
    STAGE = auto()
    AGENT = auto()
    ASSESSMENT = auto()
    GATE = auto()
    GATE_SKIPPED = auto()
    REPAIR = auto()
    REVIEW = auto()
    SUSPICIOUS = auto()
    DISCOVERY = auto()
    FLAKY_FILED = auto()
    RUN_ENDED = auto()
    NEEDS_HUMAN = auto()
    PULL_REQUEST = auto()
    MERGED = auto()

    # The executor
    BASELINE = auto()
    BASELINE_FILED = auto()
    GATE_JOBS = auto()
    TARGET = auto()
    PLAN_DONE = auto()
    RECOVERY = auto()
    STRAYS = auto()  # orphan processes were killed
    GAP = auto()  # the machine slept
    RECONNECTED = auto()
    WAITING = auto()
    WARNING = auto()
    STOPPED = auto()

    # What a person did
    TASK_FILED = auto()
    PAUSED = auto()
    RESUMED = auto()
    STOP_REQUESTED = auto()
    RETRY = auto()
    REJECTED = auto()
    TAKEOVER = auto()
    SANDBOX = auto()
    ACCEPTED = auto()


FILINGS = (EventKind.BASELINE_FILED, EventKind.FLAKY_FILED)
# What a metric counts stays for good.
_KEPT = (*FILINGS, EventKind.STRAYS, EventKind.TAKEOVER)
_EXPIRED = f"at < :moment AND kind NOT IN {tuple(map(str, _KEPT))}"


@dataclass(frozen=True)
class Event:
    kind: str  # an `EventKind`, unless another version wrote it
    message: str
    executor_id: str | None = None
    run_id: str | None = None
    issue_id: str | None = None
    data: Json = field(default_factory=dict)
    at: int = field(default_factory=times.now)
    id: int | None = None  # once it has been read back

    def as_json(self) -> Json:
        return {
            **({"id": self.id} if self.id else {}),
            "at": times.format_utc(self.at),
            "kind": self.kind,
            "message": self.message,
            "run": self.run_id,
            "issue": self.issue_id,
            **self.data,
        }


def record(db: Connection, event: Event) -> None:
    columns = {name: value for name, value in vars(event).items() if name != "id"}
    db.add("events", **columns | {"data": json.dumps(event.data)})


def after(
    db: Connection,
    event_id: int,
    *,
    issue_id: str | None = None,
    kinds: Collection[str] | None = None,
    limit: int = 500,
) -> list[Event]:
    """The next events, oldest first, with their ids. After 0 comes the first of all."""
    return _page(db, event_id, issue_id, kinds, limit, order="id")


def recent(
    db: Connection,
    *,
    issue_id: str | None = None,
    kinds: Collection[str] | None = None,
    limit: int = 500,
) -> list[Event]:
    """The last events, oldest first."""
    return _page(db, 0, issue_id, kinds, limit, order="id DESC")[::-1]


def _page(
    db: Connection,
    event_id: int,
    issue_id: str | None,
    kinds: Collection[str] | None,
    limit: int,
    order: str,
) -> list[Event]:
    rows = db.rows(
        f"""SELECT kind, message, executor_id, run_id, issue_id, data, at, id FROM events
            WHERE id > :id {"AND issue_id = :issue" if issue_id else ""}
              {"AND kind IN :kinds" if kinds else ""}
            ORDER BY {order} LIMIT :limit""",
        id=event_id,
        limit=limit,
        **({"issue": issue_id} if issue_id else {}),
        **({"kinds": list(kinds)} if kinds else {}),
    )
    return [
        Event(kind, message, executor, run, issue, json.loads(data), at, number)
        for kind, message, executor, run, issue, data, at, number in rows
    ]


def of_kinds(db: Connection, kinds: Collection[str], since: int) -> list[Event]:
    return [event for event in after(db, 0, kinds=kinds, limit=sys.maxsize) if event.at >= since]


def count_expired(db: Connection, moment: int) -> int:
    return int(db.value(f"SELECT count(*) FROM events WHERE {_EXPIRED}", moment=moment))


def expire(db: Connection, moment: int) -> None:
    db.run(f"DELETE FROM events WHERE {_EXPIRED}", moment=moment)
