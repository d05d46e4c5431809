"""Bring a database to the current schema. Loaded only when its version differs."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from storage import database
from storage.database import SCHEMA_VERSION, Database
from storage.errors import DatabaseUnavailable
from storage.files import locked

if TYPE_CHECKING:
    import sqlalchemy as sa

# A path, never the package's name: a user's project may have a `migrations` package of its own.
MIGRATIONS = Path(__file__).parent.parent / "migrations"


def migrate(path: str) -> None:
    """Migrate SQLite in one transaction, leaving a backup of an older schema beside it."""
    with locked(f"{path}.lock"), database.explained_faults(path):
        version = database.schema_version(path)
        if _is_behind(path, version):
            _prepare(path, version)
            _upgrade(path)


def migrate_shared(shared: Database) -> None:
    """Migrate PostgreSQL. Of machines that start at once, one does it and the others wait."""
    with shared.transaction(write=False) as db:
        if not _is_behind(str(shared), db.schema_version()):
            return
    from storage.dialects.postgres.migrating import upgrading

    with upgrading(shared, SCHEMA_VERSION) as (connection, version):
        if _is_behind(str(shared), version):
            _run_migrations(connection)


def _is_behind(name: str, version: int) -> bool:
    if version > SCHEMA_VERSION:
        raise DatabaseUnavailable(
            f"{name} was written by a newer version of vc (schema {version}, and this one "
            f"knows {SCHEMA_VERSION}). Upgrade vc; nothing was changed."
        )
    return version < SCHEMA_VERSION


def _run_migrations(connection: "sa.Connection") -> None:
    # Imported under the lock: of many processes that start on a fresh clone, only one pays.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _prepare(path: str, version: int) -> None:
    with closing(database.connect(path)) as connection:
        if version:
            with closing(sqlite3.connect(f"{path}.v{version}.backup")) as backup:
                connection.backup(backup)
        elif connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise DatabaseUnavailable(
                f"{path} was made by another program, such as the original Beads. Export from "
                "that program (`bd export -o .beads/issues.jsonl`), then move the database away."
            )
        connection.execute("PRAGMA journal_mode = WAL")


def _upgrade(path: str) -> None:
    from storage import engine

    would_break = DatabaseUnavailable(
        f"Migrating {path} would break it, so it was left alone. "
        "Go back to the version of vc that you had, and report this."
    )
    sqlite = engine.create_engine(path)
    try:
        with engine.explained_faults(path), sqlite.begin() as connection:
            # With foreign keys on, rebuilding a table deletes the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql(database.begin_statement(write=True))
            _run_migrations(connection)
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise would_break
            connection.exec_driver_sql(f"PRAGMA user_version = {SCHEMA_VERSION}")
    except sqlite3.IntegrityError as error:
        raise would_break from error
    finally:
        sqlite.dispose()
