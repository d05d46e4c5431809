"""Run the migrations on PostgreSQL. Loaded only when the schema's version differs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from storage import schema
from storage.database import Database
from storage.dialects.postgres.connection import SharedConnection
from storage.dialects.postgres.database import WRITE, SharedDatabase
from storage.dialects.postgres.faults import explained_faults
from storage.dialects.postgres.link import link_of
from storage.errors import DatabaseUnavailable


@compiles(sa.Text, "postgresql")
def _text_as_on_sqlite(*_: Any, **__: Any) -> str:
    """Declare text that is compared and sorted by its bytes, whatever the server's locale."""
    return 'TEXT COLLATE "C"'


@contextmanager
def upgrading(database: Database, version: int) -> Iterator[tuple[sa.Connection, int]]:
    """Yield a connection under the write lock and the version found, then record `version`."""
    assert isinstance(database, SharedDatabase)
    with explained_faults(database.address), database.engine.begin() as connection:
        link = link_of(connection)
        with link.kept_alive():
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
