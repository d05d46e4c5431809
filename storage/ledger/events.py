"""Events: what happened, in order, in words and as data."""

import json
from dataclasses import dataclass, field

from storage import times
from storage.database import Connection
from storage.model import Json

# The kinds that a metric counts stay for good.
_EXPIRED = "at < :moment AND kind NOT IN ('baseline_filed', 'flaky_filed', 'strays')"


@dataclass(frozen=True)
class Event:
    kind: str
    message: str
    executor_id: str | None = None
    run_id: str | None = None
    issue_id: str | None = None
    data: Json = field(default_factory=dict)
    at: int = field(default_factory=times.now)

    def as_json(self) -> Json:
        return {
            "at": times.spell(self.at),
            "kind": self.kind,
            "message": self.message,
            "run": self.run_id,
            "issue": self.issue_id,
            **self.data,
        }


def record(db: Connection, event: Event) -> None:
    db.add("events", **vars(event) | {"data": json.dumps(event.data)})


def count_filed_for_gates(db: Connection) -> int:
    return int(
        db.value("SELECT count(*) FROM events WHERE kind IN ('baseline_filed', 'flaky_filed')")
    )


def count_strays(db: Connection) -> int:
    sweeps = db.column("SELECT data FROM events WHERE kind = 'strays'")
    return sum(json.loads(data)["count"] for data in sweeps)


def count_expired(db: Connection, moment: int) -> int:
    return int(db.value(f"SELECT count(*) FROM events WHERE {_EXPIRED}", moment=moment))


def expire(db: Connection, moment: int) -> None:
    db.run(f"DELETE FROM events WHERE {_EXPIRED}", moment=moment)
