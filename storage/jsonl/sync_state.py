"""Track, for each issue, whether the file has the database's version of it."""

from collections.abc import Iterable, Mapping
from typing import BinaryIO, NamedTuple, Protocol

from storage.codec import decode, encode
from storage.database import Connection
from storage.jsonl.collisions import Moves, moved
from storage.jsonl.merge import merge_issue
from storage.tracker import lookup, rows
from storage.tracker.rows import Stored


class SyncState(NamedTuple):
    line: str
    unexported: bool
    synced_line: str | None

    @property
    def base(self) -> str | None:
        """The line that database and file last agreed on, if they ever did."""
        return self.synced_line if self.unexported else self.line


class Exporter(Protocol):
    """Knows what a file lacks: the module `export` for a database's only file, else a `Clone`."""

    def has_changes(self, db: Connection) -> bool: ...

    def with_changes(self, db: Connection, content: bytes) -> bytes: ...

    def copy_with_changes(self, db: Connection, file: BinaryIO) -> Iterable[bytes]: ...

    def clear_marks(self, db: Connection) -> None: ...


def sync_states(db: Connection) -> dict[str, SyncState]:
    found = db.stream("SELECT id, line, unexported, synced_line FROM issues")
    return {issue_id: SyncState(*state) for issue_id, *state in found}


def mark_exported(db: Connection, ids: list[str]) -> None:
    db.run("UPDATE issues SET unexported = FALSE, synced_line = NULL WHERE id IN :ids", ids=ids)


def mark_unexported(db: Connection, ids: list[str]) -> None:
    db.run(
        """UPDATE issues SET unexported = TRUE, synced_line = line
           WHERE id IN :ids AND NOT unexported""",
        ids=ids,
    )


def mark_behind(db: Connection, lines: Mapping[str, str]) -> None:
    """Record that the file has gone back to these older lines."""
    for issue_id, line in lines.items():
        sql = "UPDATE issues SET unexported = TRUE, synced_line = :line WHERE id = :id"
        db.run(sql, id=issue_id, line=line)


def move_rows(db: Connection, moves: Moves, among: dict[str, SyncState]) -> None:
    """Give issues their new ids, and update the links to them."""
    arrived = lookup.find_all(db, moves.values())
    batch = {}
    for state in among.values():
        if (line := moved(state.line, moves)) != state.line:
            if (issue := decode(line)).id in arrived:
                issue = merge_issue(None, issue, arrived[issue.id])
                line = encode(issue)
            base = state.base and moved(state.base, moves)
            batch[issue.id] = Stored(issue, line, unexported=True, synced_line=base)
    rows.remove(db, [*moves, *batch])
    move_history(db, moves)
    rows.insert_layouts(db, map(rows.lay_out, batch.values()))


def move_history(db: Connection, moves: Moves) -> None:
    for table in ("runs", "events", "discoveries"):
        for old, new in moves.items():
            db.run(f"UPDATE {table} SET issue_id = :new WHERE issue_id = :old", old=old, new=new)
