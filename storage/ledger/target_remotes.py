"""Store the remote that a target lives on, so that every command looks for it there."""

import json
from typing import NamedTuple

from storage.database import Connection
from storage.tracker import metadata


class TargetRemote(NamedTuple):
    remote: str
    base: str  # a branch of that remote


def get_remote(db: Connection, target: str) -> TargetRemote | None:
    known = json.loads(metadata.get(db, f"venue of {target}") or "null")
    return known and TargetRemote(*known)


def save_remote(db: Connection, target: str, venue: TargetRemote | None) -> None:
    metadata.put(db, f"venue of {target}", json.dumps(venue))
