"""How `bd` and `vc` open the tracker: import the file, run one transaction, export the file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from storage.database import SCHEMA_VERSION, Connection, Database, PlainDatabase, schema_version
from storage.errors import DatabaseUnavailable
from storage.light_typing import TYPE_CHECKING
from storage.location import open_database
from storage.tracker import deferrals, metadata
from storage.tracker.metadata import Edits
from storage.workspace import Workspace, fingerprint_of

if TYPE_CHECKING:
    from storage.jsonl.clones import Clone
    from storage.jsonl.importer import ImportResult
    from storage.jsonl.reading import Progress
    from storage.jsonl.sync_state import Exporter

FILE_FACT = "file_as_last_seen"
OUTSIDE_EDIT_FACT = "file_as_last_taken_in"


class Session:
    """A workspace's database, kept in step with its issue file.

    What only a write or a changed file needs is imported where it is used, to keep reads fast.
    """

    progress: "Progress | None" = None  # reports the progress of an import
    clone: "Clone | None" = None  # in a shared database, its record of this workspace's file

    def __init__(self, workspace: Workspace, database: Database | None = None) -> None:
        self.workspace = workspace
        self.database = database or open_database(workspace)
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
            has_changed = self._file_has_changed(db)
            if not (has_changed or deferrals.any_is_over(db)):
                yield self._with_settings(db)
                return
        try:
            with self.database.transaction(write=True) as db:
                self._import_changes(db)
                deferrals.end_those_over(db)
        except DatabaseUnavailable as fault:
            if has_changed:
                raise
            import logging

            logging.getLogger(__name__).warning("A deferral is over, but still shows. %s", fault)
        with self.database.transaction(write=False) as db:
            yield self._with_settings(db)

    @contextmanager
    def writing(self, *, export: bool = True) -> Iterator[Connection]:
        """Change the tracker, and the file with it. If the file cannot be written, neither is.

        The database's write lock is also what keeps two exports apart.
        """
        exported = False
        try:
            with self.database.transaction(write=True) as db:
                self._import_changes(db)
                self._import_prefix(db)
                deferrals.end_those_over(db)
                yield self._with_settings(db)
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
        """Import the file if it has changed."""
        with self.reading():
            pass

    def reread(self) -> None:
        """Import the file even if it is unchanged, and with it any commit that is new."""
        with self.writing(export=False) as db:
            self._import_own_file(db)

    def flush(self) -> None:
        """Write to the file what was changed through `database` directly."""
        with self.writing():
            pass

    def flush_own_edits(self) -> None:
        """Flush, but only if this process has changed an issue since it last did so."""
        if self._edits_flushed == Edits.count:
            return
        with self.writing():
            # Counted under the write lock, so that each of these edits is in this export.
            written = self._edits_flushed if self.workspace.git_is_midway() else Edits.count
        self._edits_flushed = written

    def flush_now(self) -> None:
        """Flush even during a merge, for a user who asks for an export explicitly."""
        with self.writing(export=False) as db:
            self._export(db)

    def current_content(self, db: Connection) -> bytes:
        """Return what the file would hold after an export."""
        return self._exporter().with_changes(db, self.workspace.read_issue_file()[0])

    def write_behind(self, db: Connection, content: bytes, outdated: Iterable[str]) -> None:
        """Write a file in which the `outdated` lines stand for ours, until the next export."""
        from storage.files import replace_atomically
        from storage.tracker import rows

        if content != self.workspace.read_issue_file()[0]:
            rows.mark_seen(db, outdated)
            replace_atomically(self.workspace.issue_file, content)
            self._import_own_file(db)

    def import_file(self, db: Connection) -> None:
        """Import the file if it has changed, in a write that is already open."""
        if self._file_has_changed(db):
            metadata.put(db, self.own_key(OUTSIDE_EDIT_FACT), self._import_own_file(db))

    def import_content(
        self, db: Connection, content: bytes, name: str, *, own: bool, force: bool = False
    ) -> "tuple[ImportResult, list[str]]":
        """Call `import_lines` for this workspace, in a write that is already open."""
        from storage.jsonl.importer import import_lines

        return import_lines(
            db,
            content,
            name,
            own=own,
            force=force,
            progress=self.progress,
            clone=self.clone,
            workspace=self.workspace if own else None,
        )

    def last_outside_edit(self) -> str | None:
        """Return a value that changes whenever anything but `bd` or `vc` changes the file."""
        with self.reading() as db:
            return metadata.get(db, self.own_key(OUTSIDE_EDIT_FACT))

    def own_key(self, name: str) -> str:
        """Return the metadata key of a value that this clone has for itself."""
        return metadata.of_clone(name, self.clone.name if self.clone else "")

    def _with_settings(self, db: Connection) -> Connection:
        db.settings_file = self.workspace.settings_file
        return db

    def _is_prepared(self) -> bool:
        """Whether set-up is done. Even a shared database needs the SQLite file: agents copy it."""
        path = self.workspace.database
        if self.workspace.old_trackers or not os.path.exists(path):
            return False
        if isinstance(self.database, PlainDatabase):
            return self.database.is_current()
        if schema_version(path) != SCHEMA_VERSION:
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
            self._import_prefix(db)

    def _import_prefix(self, db: Connection) -> None:
        from storage.tracker import ids

        ids.import_prefix(db, self.workspace)

    def _import_changes(self, db: Connection) -> None:
        if not self.clone or self._last_seen(db):
            self.import_file(db)
            return
        from storage import register_clone

        register_clone.require_same_repository(db, self.workspace)
        self.import_file(db)
        register_clone.note_first_commit(db, self.workspace)
        register_clone.warn_of_unmoved_data(db, self.workspace)

    def _import_own_file(self, db: Connection) -> str:
        """Import the file, and return its fingerprint."""
        content, fingerprint = self.workspace.read_issue_file()
        self.import_content(db, content, os.path.relpath(self.workspace.issue_file), own=True)
        self._record_fingerprint(db, fingerprint)
        return fingerprint

    def _export(self, db: Connection) -> bool:
        from storage.files import drafted

        export = self._exporter()
        if not export.has_changes(db):
            return False
        while True:
            self._import_changes(db)
            # Git or an editor may replace the file at any moment; they take no lock of ours.
            with self.workspace.open_issue_file() as (file, fingerprint):
                if fingerprint != self._last_seen(db):
                    continue
                updated = export.copy_with_changes(db, file)
                with drafted(self.workspace.issue_file, updated) as put_in_place:
                    if not self._file_has_changed(db):
                        export.clear_marks(db)
                        self._record_fingerprint(db, fingerprint_of(put_in_place()))
                        return True

    def _exporter(self) -> "Exporter":
        from storage.jsonl import export

        return self.clone or export

    def _last_seen(self, db: Connection) -> str | None:
        return self.clone.fingerprint(db) if self.clone else metadata.get(db, FILE_FACT)

    def _record_fingerprint(self, db: Connection, fingerprint: str) -> None:
        if self.clone:
            self.clone.note_fingerprint(db, fingerprint)
        else:
            metadata.put(db, FILE_FACT, fingerprint)

    def _file_has_changed(self, db: Connection) -> bool:
        return self.workspace.fingerprint() != self._last_seen(db)
