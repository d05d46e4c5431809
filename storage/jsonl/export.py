"""Write changed issues into the file. Every other line keeps its bytes and its place."""

from collections.abc import Iterable, Sequence
from io import BytesIO

from storage.database import Connection, Row
from storage.jsonl.splicing import has_issues, spliced
from storage.light_typing import BinaryIO


def with_changes(db: Connection, content: bytes) -> bytes:
    """Return `content`, a file already imported, with its missing and outdated lines written."""
    return b"".join(copy_with_changes(db, BytesIO(content)))


def copy_with_changes(db: Connection, file: BinaryIO) -> Iterable[bytes]:
    """Like `with_changes`, a part at a time."""
    pending = db.rows("SELECT id, line FROM issues WHERE unexported ORDER BY place NULLS LAST, id")
    return _copy(file, pending, before_first_greater=False)


def alike_in_every_clone(content: bytes, pending: Sequence[Row]) -> bytes:
    return b"".join(copy_alike_in_every_clone(BytesIO(content), pending))


def copy_alike_in_every_clone(file: BinaryIO, pending: Sequence[Row]) -> Iterable[bytes]:
    """Write rows of id, line and place, sorted by id, so that any batching gives the same file.

    A new line goes before the first greater id, which in an unsorted file too is a place that no
    other new line moves. Only a file without issues first gets the lines that have a place.
    """
    placed = sorted((row for row in pending if row[2] is not None), key=lambda row: row[2])
    if placed and not has_issues(file):
        file = BytesIO(b"".join(_copy(file, placed, before_first_greater=True)))
    return _copy(file, pending, before_first_greater=True)


def _copy(file: BinaryIO, pending: Sequence[Row], *, before_first_greater: bool) -> Iterable[bytes]:
    if not pending:
        file.seek(0)
        return [file.read()]
    lines = {row[0].encode(): row[1].encode() for row in pending}
    return spliced(file, lines, before_first_greater=before_first_greater)


def has_changes(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM issues WHERE unexported LIMIT 1"))


def clear_marks(db: Connection) -> None:
    db.run("UPDATE issues SET unexported = FALSE, synced_line = NULL WHERE unexported")
