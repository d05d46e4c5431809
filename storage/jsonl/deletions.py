"""Apply `deletions.jsonl`, Beads' record of deletions before tombstones. We only read it."""

import os
from pathlib import Path

from storage import times
from storage.codec import parse
from storage.database import Connection
from storage.files import content_of
from storage.jsonl.reading import numbered_lines, unreadable
from storage.model import TOMBSTONE, Issue, Json
from storage.tracker import changes, lookup
from storage.workspace import Workspace


def overdue(db: Connection, workspace: Workspace) -> list[tuple[Issue, Json]]:
    """Return the issues that it lists and that have not changed since, each with its record."""
    records = _records(Path(workspace.folder, "deletions.jsonl"))
    issues = lookup.find_all(db, records).values()
    return [(it, records[it.id]) for it in issues if it.updated_at <= records[it.id]["ts"]]


def carry_out(db: Connection, workspace: Workspace) -> None:
    for issue, record in overdue(db, workspace):
        why, actor = (str(record.get(name) or "") for name in ("reason", "by"))
        changes.move(db, issue, TOMBSTONE, why=why, actor=actor)


def _records(file: Path) -> dict[str, Json]:
    name, records = os.path.relpath(file), {}
    for number, line in numbered_lines(content_of(file), name):
        try:
            record = parse(line)
            records[str(record["id"])] = record | {"ts": times.parse(str(record["ts"]))}
        except (ValueError, KeyError):
            raise unreadable(name, number, 'it is no object with an "id" and a time "ts"') from None
    return records
