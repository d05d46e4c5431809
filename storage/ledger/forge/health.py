"""How the last sync with the forge went. Every executor and machine paces itself by this."""

import json
from typing import NamedTuple

from storage.database import Connection
from storage.tracker import metadata

KEY = "forge health"


class Health(NamedTuple):
    synced_at: int | None = None  # when a round last succeeded
    due_at: int = 0  # of the next round
    failures: int = 0  # in a row
    problem: str | None = None
    is_rate_limited: bool = False  # so the forge itself named `due_at`


def get(db: Connection) -> Health:
    return Health(**json.loads(metadata.get(db, KEY) or "{}"))


def save(db: Connection, health: Health) -> None:
    metadata.put(db, KEY, json.dumps(health._asdict()))
