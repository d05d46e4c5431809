"""Events: what happened, in order, in words and as data."""

import json
from dataclasses import dataclass, field

from storage import times
from storage.database import Connection
from storage.model import Json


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
