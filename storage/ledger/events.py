"""The event log: what happened, in order, as a message and as data."""

import json
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum, auto

from storage import times
from storage.database import Connection
from storage.model import Json


class EventKind(StrEnum):
    """What an event is about. The values are stored, and published in `--json`."""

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
    FORGE = auto()  # something was read from the forge or written to it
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
    REVISED = auto()
    REJECTED = auto()
    TAKEOVER = auto()
    SANDBOX = auto()
    ACCEPTED = auto()


class RunStage(StrEnum):
    """What a run or a baseline check is doing. The values are stored, and published in `--json`."""

    SET_UP = "set-up"
    ASSESS = auto()
    WORK = auto()
    REPAIR = auto()
    COMMIT = auto()
    GATES = auto()
    REVIEW = auto()
    JUDGE = auto()  # whether its discoveries are duplicates
    QUEUED = auto()
    LANDING = auto()
    DONE = auto()  # only a baseline check reports this


_IMPLIED_STAGES: dict[str, RunStage] = {
    EventKind.RUN_STARTED: RunStage.SET_UP,
    EventKind.BASELINE: RunStage.SET_UP,
    EventKind.REPAIR: RunStage.REPAIR,
    EventKind.GATE: RunStage.GATES,
}
_STAGE_KINDS = (*_IMPLIED_STAGES, EventKind.STAGE, EventKind.AGENT)
FILINGS = (EventKind.BASELINE_FILED, EventKind.FLAKY_FILED)
# Events that a metric counts never expire.
_KEPT = (*FILINGS, EventKind.STRAYS, EventKind.TAKEOVER, EventKind.REVISED)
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

    @property
    def stage(self) -> str | None:
        """The `RunStage` that this event puts its run in, if any. Another version may add more."""
        if self.kind not in _STAGE_KINDS:
            return None
        return _IMPLIED_STAGES.get(self.kind) or self.data.get("stage") or self.data.get("phase")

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
    """Return the events after this id, oldest first. An id of 0 starts at the beginning."""
    return _page(db, event_id, issue_id, kinds, limit, order="id")


def recent(
    db: Connection,
    *,
    issue_id: str | None = None,
    kinds: Collection[str] | None = None,
    limit: int = 500,
) -> list[Event]:
    """Return the latest events, oldest first."""
    return _page(db, 0, issue_id, kinds, limit, order="id DESC")[::-1]


def _page(
    db: Connection,
    event_id: int,
    issue_id: str | None,
    kinds: Collection[str] | None,
    limit: int,
    order: str,
) -> list[Event]:
    of_issue = "issue_id = :issue" if issue_id else "TRUE"
    of_kind = "kind IN :kinds" if kinds else "TRUE"
    page = f"id > :id AND {of_issue} AND {of_kind} ORDER BY {order} LIMIT :limit"
    return _select(db, page, id=event_id, issue=issue_id, kinds=list(kinds or ()), limit=limit)


def _select(db: Connection, condition: str, /, **parameters: object) -> list[Event]:
    columns = "kind, message, executor_id, run_id, issue_id, data, at, id"
    rows = db.rows(f"SELECT {columns} FROM events WHERE {condition}", **parameters)
    return [
        Event(kind, message, executor, run, issue, json.loads(data), at, number)
        for kind, message, executor, run, issue, data, at, number in rows
    ]


def last_step_of_run(db: Connection, run_id: str) -> Event | None:
    """Return the run's latest event that has a stage."""
    return _last_step(db, "run_id = :id", run_id)


def last_step_of_baseline(db: Connection, executor_id: str) -> Event | None:
    """Return the executor's latest event that has a stage and belongs to no run."""
    return _last_step(db, "run_id IS NULL AND executor_id = :id", executor_id)


def _last_step(db: Connection, whose: str, key: str) -> Event | None:
    found = _select(db, f"{whose} AND kind IN :kinds ORDER BY id DESC", id=key, kinds=_STAGE_KINDS)
    return next((event for event in found if event.stage), None)


def wait_reason(db: Connection, executor_id: str) -> str | None:
    """Return why the executor last said that it waits, unless it has started work since."""
    last = _select(
        db,
        """executor_id = :id AND (kind IN :starts OR kind = :waiting AND run_id IS NULL)
           ORDER BY id DESC LIMIT 1""",
        id=executor_id,
        starts=(EventKind.RUN_STARTED, EventKind.BASELINE),
        waiting=EventKind.WAITING,
    )
    return next((event.message for event in last if event.kind == EventKind.WAITING), None)


def of_kinds(db: Connection, kinds: Collection[str], since: int) -> list[Event]:
    return [event for event in after(db, 0, kinds=kinds, limit=sys.maxsize) if event.at >= since]


def count_expired(db: Connection, moment: int) -> int:
    return int(db.value(f"SELECT count(*) FROM events WHERE {_EXPIRED}", moment=moment))


def expire(db: Connection, moment: int) -> None:
    db.run(f"DELETE FROM events WHERE {_EXPIRED}", moment=moment)
