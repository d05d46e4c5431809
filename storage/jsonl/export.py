"""Write changed issues into the file. Every other line keeps its bytes and its place."""

import json
from bisect import bisect
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from itertools import accumulate, count

from storage.database import Connection, Row
from storage.jsonl.reading import LEADING_ID, raw_lines


def with_changes(db: Connection, content: bytes) -> bytes:
    """Return `content`, a file already imported, with its missing and outdated lines written."""
    pending = db.rows("SELECT id, line FROM issues WHERE unexported ORDER BY place NULLS LAST, id")
    return _with_lines(content, pending, lambda ids: ids)


def alike_in_every_clone(content: bytes, pending: Sequence[Row]) -> bytes:
    """Write rows of id, line and place, sorted by id, so that any batching gives the same file.

    A new line goes before the first greater id, which in an unsorted file too is a place that no
    other new line moves. Only a file without issues first gets the lines that have a place.
    """
    placed = sorted((row for row in pending if row[2] is not None), key=lambda row: row[2])
    if placed and not any(map(_id_of, content.removeprefix(BOM_UTF8).split(b"\n"))):
        return _by_greater_id(_by_greater_id(content, placed), pending)
    return _by_greater_id(content, pending)


def _by_greater_id(content: bytes, pending: Sequence[Row]) -> bytes:
    return _with_lines(content, [row[:2] for row in pending], lambda ids: [*accumulate(ids, max)])


def _with_lines(
    content: bytes, pending: Sequence[Row], landmarks_of: Callable[[list[bytes]], list[bytes]]
) -> bytes:
    if not pending:
        return content
    mark, lines, ending = raw_lines(content)
    ids = list(map(_id_of, lines))
    positions, landmarks = dict(zip(ids, count())), landmarks_of(ids)
    new = []
    for issue_id, line in pending:
        key, raw = issue_id.encode(), line.encode() + ending
        if key in positions:
            lines[positions[key]] = raw
        else:
            new.append((bisect(landmarks, key), raw))
    return mark + b"\n".join([*_with_inserted(lines, new), b""])


def _with_inserted(lines: list[bytes], new: list[tuple[int, bytes]]) -> list[bytes]:
    """Insert new lines by id. At the end, two branches' additions would always conflict."""
    merged: list[bytes] = []
    done = 0
    for position, raw in sorted(new, key=lambda entry: entry[0]):
        merged += [*lines[done:position], raw]
        done = position
    return merged + lines[done:]


def has_changes(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM issues WHERE unexported LIMIT 1"))


def clear_marks(db: Connection) -> None:
    db.run("UPDATE issues SET unexported = FALSE, synced_line = NULL WHERE unexported")


def _id_of(raw: bytes) -> bytes:
    if leading := LEADING_ID(raw):
        return leading[1].strip()
    fields = json.loads(raw) if raw.strip() else {}
    written = next((value for name, value in fields.items() if name.lower() == "id"), "")
    return str(written).strip().encode()
