"""Generate ids: random, so that two clones rarely pick the same, and as short as that allows."""

import os
import re

from storage import settings
from storage.database import Connection
from storage.tracker import metadata
from storage.workspace import Workspace

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
SHORTEST = 4
ROOM_PER_ISSUE = 10_000
DEFAULT_PREFIX_FACT = "default_prefix"
PREFIX_FACT = "prefix"


def random_digits(length: int) -> str:
    return "".join(DIGITS[byte % len(DIGITS)] for byte in os.urandom(length))


def prefix(db: Connection) -> str:
    """Return the configured prefix, else the usual one of recent issues, else the folder's name."""
    if chosen := metadata.get(db, PREFIX_FACT):
        return chosen
    sample = db.column("SELECT id FROM issues ORDER BY priority, created_at DESC LIMIT 200")
    used = list(map(written_prefix, sample))
    usual = max(sorted(set(used)), key=used.count, default="")
    return str(usual or metadata.get(db, DEFAULT_PREFIX_FACT) or "bd")


def import_prefix(db: Connection, workspace: Workspace) -> None:
    """Store what `prefix` needs to know of the workspace: its setting, and its folder's name."""
    if metadata.get(db, DEFAULT_PREFIX_FACT) is None:
        metadata.put(db, DEFAULT_PREFIX_FACT, as_prefix(os.path.basename(workspace.root)))
    chosen = settings.read_prefix(workspace)
    if chosen and chosen != metadata.get(db, PREFIX_FACT):
        metadata.put(db, PREFIX_FACT, chosen)


def written_prefix(issue_id: str) -> str:
    """Return an id's prefix, which is empty if the id has no dash."""
    return issue_id.partition(".")[0].rpartition("-")[0]


def as_prefix(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")


def is_taken(db: Connection, issue_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM issues WHERE id = :id", id=issue_id))


def new_id(db: Connection) -> str:
    room = db.value("SELECT count(*) FROM issues") * ROOM_PER_ISSUE
    length = next(size for size in range(SHORTEST, 16) if len(DIGITS) ** size > room)
    start = prefix(db)
    while is_taken(db, issue_id := f"{start}-{random_digits(length)}"):
        length += 1
    return issue_id


def new_child_id(db: Connection, parent_id: str) -> str:
    # "/" is the character after ".", so the range is every id that starts with "PARENT."
    sql = "SELECT id FROM issues WHERE id > :low AND id < :high"
    below = db.column(sql, low=f"{parent_id}.", high=f"{parent_id}/")
    endings = (issue_id[len(parent_id) + 1 :] for issue_id in below)
    return f"{parent_id}.{max((int(end) for end in endings if end.isdecimal()), default=0) + 1}"
