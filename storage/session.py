"""The door that both programs use: take in the file, one transaction, write the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from storage import settings
from storage.database import SCHEMA_VERSION, Connection, Database, PlainDatabase, schema_version
from storage.errors import DatabaseUnavailable
from storage.location import shared_database
from storage.tracker import ids, metadata
from storage.tracker.metadata import Edits
from storage.workspace import Workspace

if TYPE_CHECKING:
    from storage.jsonl.clones import Clone
    from storage.jsonl.reading import Progress
    from storage.jsonl.sync_state import Exporter

FILE_FACT = "file_as_last_seen"
OUTSIDE_EDIT_FACT = "file_as_last_taken_in"
MISSING = "missing"


class Session:
    """A workspace's database, kept in step with its issue file.

    What only a write or a changed file needs is imported where it is used, to keep reads fast.
    """

    progress: "Progress | None" = None  # told how far taking in the file has come
    clone: "Clone | None" = None  # in a shared database, its record of this workspace's file

    def __init__(self, workspace: Workspace, database: Database | None = None) -> None:
        self.workspace = workspace
        self.database = database or shared_database() or PlainDatabase(workspace.database)
        if self.database.is_shared:
            from storage.jsonl.clones import Clone

            self.clone = Clone(workspace)
        self._edits_flushed = Edits.count
        if not self._is_prepared():
            self._prepare()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Read the tracker as the file now has it. The file is never written."""
        with self.database.transaction(write=False) as db:
            if not self._file_has_changed(db):
                yield db
                return
        with self.database.transaction(write=True) as db:
            self._take_in(db)
        with self.database.transaction(write=False) as db:
            yield db

    @contextmanager
    def writing(self, *, export: bool = True) -> Iterator[Connection]:
        """Change the tracker, and the file with it. If the file cannot be written, neither is.

        The database's write lock is also what keeps two exports apart.
        """
        exported = False
        try:
            with self.database.transaction(write=True) as db:
                self._take_in(db)
                self._take_in_prefix(db)
                yield db
                if export and not self.workspace.git_is_midway():
                    exported = self._export(db)
        except DatabaseUnavailable as fault:
            if not exported:
                raise
            why = f": {fault}" if self.clone else f" ({fault.__cause__}): free some disk space."
            raise type(fault)(
                f"The change is saved in {self.workspace.issue_file}, so do not repeat it. "
                f"The database could not follow{why}"
            ) from fault
        if exported:
            # beads-ui watches this file, and while an executor runs, writes reach only the WAL.
            os.utime(self.workspace.database)

    def refresh(self) -> None:
        """Take in the file if it has changed."""
        with self.reading():
            pass

    def reread(self) -> None:
        """Take in the file even if it is unchanged, and with it any commit that is new."""
        with self.writing(export=False) as db:
            self._read_into(db)

    def flush(self) -> None:
        """Write to the file what was changed through `database` directly."""
        with self.writing():
            pass

    def flush_own_edits(self) -> None:
        """Like `flush`, but only if this process has changed an issue since it last did so."""
        if self._edits_flushed == Edits.count:
            return
        with self.writing():
            # Counted under the write lock, so that each of these edits is in this export.
            written = self._edits_flushed if self.workspace.git_is_midway() else Edits.count
        self._edits_flushed = written

    def flush_now(self) -> None:
        """Like `flush`, even during a merge: for someone who asks for it in so many words."""
        with self.writing(export=False) as db:
            self._export(db)

    def current_content(self, db: Connection) -> bytes:
        """What the file would hold after an export."""
        return self._exporter().with_changes(db, self._read_file()[0])

    def import_file(self, db: Connection) -> None:
        """Take in the file if it has changed, in a write that is already open."""
        if self._file_has_changed(db):
            metadata.put(db, self._outside_edit_fact, self._read_into(db))

    def last_outside_edit(self) -> str | None:
        """Changes whenever anything but `bd` or `vc` has changed the file."""
        with self.reading() as db:
            return metadata.get(db, self._outside_edit_fact)

    @property
    def _outside_edit_fact(self) -> str:
        return metadata.of_clone(OUTSIDE_EDIT_FACT, self.clone.name if self.clone else "")

    def _is_prepared(self) -> bool:
        """A clone has its SQLite file even beside a shared database: an agent's `bd` copies it."""
        path = self.workspace.database
        if (
            self.workspace.strays
            or not os.path.exists(path)
            or schema_version(path) != SCHEMA_VERSION
        ):
            return False
        if not self.database.is_shared:
            return True
        with self.database.transaction(write=False) as db:
            return db.schema_version() == SCHEMA_VERSION

    def _prepare(self) -> None:
        from storage import bootstrap

        if self.clone:
            from storage import register_clone

            register_clone.register_clone(self.database, self.workspace)
        bootstrap.prepare(self.workspace, self.database)
        with self.database.transaction(write=True) as db:
            self._take_in_prefix(db)

    def _take_in_prefix(self, db: Connection) -> None:
        if metadata.get(db, ids.DEFAULT_PREFIX_FACT) is None:
            default = ids.as_prefix(os.path.basename(self.workspace.root))
            metadata.put(db, ids.DEFAULT_PREFIX_FACT, default)
        chosen = settings.read_prefix(self.workspace)
        if chosen and chosen != metadata.get(db, ids.PREFIX_FACT):
            metadata.put(db, ids.PREFIX_FACT, chosen)

    def _take_in(self, db: Connection) -> None:
        if not self.clone or self._last_seen(db):
            self.import_file(db)
            return
        from storage import register_clone

        register_clone.require_same_repository(db, self.workspace)
        self.import_file(db)
        register_clone.note_first_commit(db, self.workspace)
        register_clone.warn_of_unmoved_data(db, self.workspace)

    def _read_into(self, db: Connection) -> str:
        """Take in the file, and return its fingerprint."""
        from storage.jsonl.importer import import_lines

        content, fingerprint = self._read_file()
        import_lines(
            db,
            content,
            os.path.relpath(self.workspace.issue_file),
            own=True,
            progress=self.progress,
            clone=self.clone,
            workspace=self.workspace,
        )
        self._note_seen(db, fingerprint)
        return fingerprint

    def _export(self, db: Connection) -> bool:
        from storage.files import replace_atomically

        export = self._exporter()
        if not export.has_changes(db):
            return False
        while True:
            self._take_in(db)
            content, fingerprint = self._read_file()
            # Git or an editor may replace the file at any moment; they take no lock of ours.
            if fingerprint == self._last_seen(db):
                updated = export.with_changes(db, content)
                if not self._file_has_changed(db):
                    break
        export.clear_marks(db)
        written = replace_atomically(self.workspace.issue_file, updated)
        self._note_seen(db, _fingerprint(written))
        return True

    def _exporter(self) -> "Exporter":
        from storage.jsonl import export

        return self.clone or export

    def _last_seen(self, db: Connection) -> str | None:
        return self.clone.fingerprint(db) if self.clone else metadata.get(db, FILE_FACT)

    def _note_seen(self, db: Connection, fingerprint: str) -> None:
        if self.clone:
            self.clone.note_fingerprint(db, fingerprint)
        else:
            metadata.put(db, FILE_FACT, fingerprint)

    def _file_has_changed(self, db: Connection) -> bool:
        try:
            current = _fingerprint(os.stat(self.workspace.issue_file))
        except FileNotFoundError:
            current = MISSING
        return current != self._last_seen(db)

    def _read_file(self) -> tuple[bytes, str]:
        from storage.inputs import ISSUE_FILE, read_stream

        try:
            with open(self.workspace.issue_file, "rb") as file:
                fingerprint = _fingerprint(os.fstat(file.fileno()))
                return read_stream(file, ISSUE_FILE, os.path.relpath(file.name)), fingerprint
        except FileNotFoundError:
            return b"", MISSING


def _fingerprint(stat: os.stat_result) -> str:
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
