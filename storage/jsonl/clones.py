"""Track which changes of a shared database each clone's issue file lacks.

The file matched the database at one moment of the journal, apart from the issues that have a
row in `agreed_lines`. What it lacks is those, and whatever has changed since.
"""

from collections.abc import Collection, Iterable
from io import BytesIO
from typing import BinaryIO

from storage import times
from storage.database import Connection
from storage.jsonl import export, journal
from storage.jsonl.journal import Lines
from storage.jsonl.sync_state import SyncState
from storage.workspace import Workspace

FORGOTTEN_AFTER = 14 * times.DAY


class Clone:
    def __init__(self, workspace: Workspace, name: str | None = None) -> None:
        self.workspace = workspace
        self.name = name or workspace.clone

    def fingerprint(self, db: Connection) -> str | None:
        """Return its file's fingerprint as last seen; None for a new or forgotten clone."""
        seen: str | None = db.value("SELECT fingerprint FROM clones WHERE name = :it", it=self.name)
        return seen

    def note_fingerprint(self, db: Connection, fingerprint: str | None) -> None:
        sql = "UPDATE clones SET fingerprint = :fingerprint WHERE name = :name"
        db.run(sql, fingerprint=fingerprint, name=self.name)

    def sync_states(self, db: Connection) -> dict[str, SyncState]:
        journal.catch_up(db)
        lines = db.mapping("SELECT id, line FROM issues")
        if (level_at := self._level_at(db)) is None:
            return {issue_id: SyncState(line, True, None) for issue_id, line in lines.items()}
        own = db.mapping("SELECT issue_id, line FROM agreed_lines WHERE clone = :it", it=self.name)
        behind = {**journal.lines_at(db, level_at), **own}
        return {
            issue_id: SyncState(line, issue_id in behind, behind.get(issue_id))
            for issue_id, line in lines.items()
        }

    def record_import(
        self,
        db: Connection,
        before: dict[str, SyncState],
        stored: Collection[str],
        changed: Collection[str],
        unchanged: set[str] | None,
    ) -> None:
        """Move the `unexported` marks of the `stored` rows, which concern this clone alone, to its
        record. `unchanged` is None if the file was not its own."""
        if unchanged is None:
            unchanged = {issue_id for issue_id, it in before.items() if not it.unexported}
        behind = {it: before[it].base for it in before.keys() - unchanged - set(stored)}
        behind |= journal.take_marks(db)
        journal.enter(db, {it: before[it].line if it in before else None for it in changed})
        self.level(db, but_for=behind)

    def level(self, db: Connection, *, but_for: Lines) -> None:
        """Record that its file is up to date, except for the issues `but_for`, with their bases."""
        now = db.now()
        db.run(
            """INSERT INTO clones (name, level_at, seen_at) VALUES (:name, :level_at, :now)
               ON CONFLICT (name) DO UPDATE
               SET level_at = excluded.level_at, seen_at = excluded.seen_at""",
            name=self.name,
            level_at=journal.latest(db),
            now=now,
        )
        db.run("DELETE FROM agreed_lines WHERE clone = :name", name=self.name)
        agreed = ((self.name, issue_id, line) for issue_id, line in but_for.items())
        db.insert("agreed_lines", ("clone", "issue_id", "line"), agreed)
        long_ago = now - FORGOTTEN_AFTER
        if gone := db.column("SELECT name FROM clones WHERE seen_at < :then", then=long_ago):
            forget(db, gone)
        journal.prune(db, needed_from=db.value("SELECT min(level_at) FROM clones"))

    def has_changes(self, db: Connection) -> bool:
        behind = "SELECT min(issue_id) FROM agreed_lines WHERE clone = :name"
        return (
            journal.has_marks(db)
            or journal.latest(db) != self._level_at(db)
            or db.value(behind, name=self.name) is not None
        )

    def with_changes(self, db: Connection, content: bytes) -> bytes:
        return b"".join(self.copy_with_changes(db, BytesIO(content)))

    def copy_with_changes(self, db: Connection, file: BinaryIO) -> Iterable[bytes]:
        pending = db.rows(
            """SELECT id, line, place FROM issues WHERE id IN (
                   SELECT id FROM issues WHERE unexported
                   UNION SELECT issue_id FROM past_lines WHERE changed_at > :level_at
                   UNION SELECT issue_id FROM agreed_lines WHERE clone = :name)
               ORDER BY id""",
            level_at=self._level_at(db),
            name=self.name,
        )
        return export.copy_alike_in_every_clone(file, pending)

    def clear_marks(self, db: Connection) -> None:
        journal.catch_up(db)
        self.level(db, but_for={})

    def _level_at(self, db: Connection) -> int | None:
        moment: int | None = db.value("SELECT level_at FROM clones WHERE name = :it", it=self.name)
        return moment


def forget(db: Connection, names: list[str]) -> None:
    """Delete these clones' records. One that returns counts as new, and rereads its file."""
    db.run("DELETE FROM agreed_lines WHERE clone IN :names", names=names)
    db.run("DELETE FROM clones WHERE name IN :names", names=names)


def are_any(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM clones LIMIT 1"))
