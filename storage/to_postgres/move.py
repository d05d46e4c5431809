"""Move a tracker to PostgreSQL in one transaction. The SQLite file stays."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from storage.database import Connection, Database, PlainConnection, connect, explained_faults
from storage.errors import InvalidInput
from storage.files import is_locked
from storage.jsonl.reading import Progress, unwatched
from storage.ledger import executors
from storage.register_clone import note_first_commit, require_same_repository
from storage.session import Session
from storage.to_postgres import issues, tables
from storage.workspace import Workspace, common_git_dir, enclosing_checkout, executor_lock

_COUNT = "SELECT count(*) FROM issues"


class Moved(NamedTuple):
    """The rows that the shared database gained, by table, and the issues that it has now."""

    rows: dict[str, int]
    issues: int


def move(workspace: Workspace, shared: Database, progress: Progress = unwatched) -> Moved:
    _require_no_executor(workspace)
    session = Session(workspace, shared)  # which brings both databases to the current schema
    session.progress = progress
    with _copy_of(workspace.database) as source, shared.transaction(write=True) as target:
        require_same_repository(target, workspace)
        if had := target.value(_COUNT):
            issues.merge(session, source, target)
        else:
            issues.copy(session, source, target)
        rows = tables.copy_history(source, target, progress)
        session.import_file(target)
        note_first_commit(target, workspace)
        has = target.value(_COUNT)
    return Moved({"issues": has - had, **rows}, has)


def _require_no_executor(workspace: Workspace) -> None:
    """Raise if an executor runs, whose later history would not be moved. Call before migrating."""
    path = workspace.database
    if not os.path.exists(path):
        return
    with explained_faults(path), closing(connect(path)) as connection:
        db = PlainConnection(connection)
        unended = executors.not_ended(db) if db.schema_version() else []
    checkouts = filter(None, map(enclosing_checkout, (workspace.root, os.curdir)))
    git_dirs = set(map(common_git_dir, checkouts))
    if any(is_locked(executor_lock(git_dir, it)) for git_dir in git_dirs for it in unended):
        raise InvalidInput(
            f"An executor is running on {os.path.relpath(path)}, so nothing was moved. End it with "
            "`VC_DATABASE_URL= vc stop`, and then try again."
        )


@contextmanager
def _copy_of(path: str) -> Iterator[Connection]:
    """Yield a writable snapshot of the database, in a temporary file that SQLite deletes."""
    with explained_faults(path), closing(connect("")) as copy:
        with closing(connect(path)) as original:
            original.backup(copy)
        copy.execute("BEGIN")
        yield PlainConnection(copy)
