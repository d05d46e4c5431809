"""Writing changes into the file. Every other line keeps its bytes and its place."""

import heapq
import json
import re
from codecs import BOM_UTF8

from storage.database import Connection

_LEADING_ID = re.compile(rb'\{(?:"_type":"issue",)?"id": ?"([^"\\]+)"').match


def with_changes(db: Connection, content: bytes) -> bytes:
    """`content`, a file that has been taken in, with the issues that it lacks or has outdated."""
    pending = db.rows("SELECT id, line, place FROM issues WHERE unexported ORDER BY place, id")
    if not pending:
        return content
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    raw_lines = content.removeprefix(mark).split(b"\n")
    if not raw_lines[-1]:
        raw_lines.pop()
    ending = b"\r" if raw_lines and raw_lines[0].endswith(b"\r") else b""
    lines = [(_id_of(raw), raw) for raw in raw_lines]
    positions = {issue_id: position for position, (issue_id, _) in enumerate(lines)}
    imported: list[tuple[bytes, bytes]] = []
    created: list[tuple[bytes, bytes]] = []
    for issue_id, line, place in pending:
        entry = (issue_id.encode(), line.encode() + ending)
        if entry[0] in positions:
            lines[positions[entry[0]]] = entry
        else:
            (imported if place else created).append(entry)
    # New lines go in by id, not at the end, where two branches' additions would always collide.
    merged = heapq.merge(lines, imported, created, key=lambda entry: entry[0])
    return mark + b"\n".join(raw for _, raw in merged) + b"\n"


def has_changes(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM issues WHERE unexported LIMIT 1"))


def clear_marks(db: Connection) -> None:
    db.run("UPDATE issues SET unexported = FALSE, synced_line = NULL WHERE unexported")


def _id_of(raw: bytes) -> bytes:
    if leading := _LEADING_ID(raw):
        return leading[1]
    fields = json.loads(raw) if raw.strip() else {}
    return next(
        (str(value).encode() for name, value in fields.items() if name.lower() == "id"), b""
    )
