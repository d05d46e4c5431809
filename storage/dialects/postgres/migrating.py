"""Running the migrations on PostgreSQL. Loaded only when the schema's version differs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from storage import engine, schema
from storage.database import Database
from storage.dialects.postgres.connection import SharedConnection
from storage.dialects.postgres.database import WRITE, SharedDatabase
from storage.dialects.postgres.faults import explained_faults
from storage.errors import DatabaseUnavailable


@compiles(sa.Text, "postgresql")
def _text_as_on_sqlite(*_: Any, **__: Any) -> str:
    """Compared and sorted by its bytes, whatever the server's locale."""
    return 'TEXT COLLATE "C"'


@contextmanager
def upgrading(database: Database, version: int) -> Iterator[tuple[sa.Connection, int]]:
    """One transaction under the write lock, and the version found there. It ends at `version`."""
    assert isinstance(database, SharedDatabase)
    with explained_faults(database.address), closing(database.connect()) as link:
        pool = sa.create_engine(
            "postgresql+psycopg://",
            creator=lambda: link.driver,
            poolclass=sa.NullPool,
            use_native_hstore=False,
        )
        with engine.drivers_own_errors(), pool.begin() as connection, link.kept_alive():
            link.begin(WRITE.format(key=link.lock_key))
            db = SharedConnection(link)
            if not (found := db.schema_version()):
                _require_room(db, database)
                db.run("CREATE TABLE vc_schema AS SELECT 0 AS version")
            yield connection, found
            db.run("UPDATE vc_schema SET version = :version", version=version)


def _require_room(db: SharedConnection, database: SharedDatabase) -> None:
    if (encoding := db.value("SHOW server_encoding")) != "UTF8":
        raise DatabaseUnavailable(
            f"{database} is encoded in {encoding}, which cannot hold every issue. "
            "Make one with `createdb --encoding UTF8 --template template0`."
        )
    if taken := db.value(
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema AND tablename IN :ours",
        ours=[*schema.metadata.tables, "alembic_version"],
    ):
        raise DatabaseUnavailable(
            f"{database} has a table `{taken}` that was made by another program. Give vc a "
            "database of its own, or a schema: end the URL with ?options=-csearch_path%3DSCHEMA."
        )
