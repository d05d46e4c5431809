"""SQLAlchemy's engine and pool, for the executor, for PostgreSQL and for the migrations.

Importing this module is slow, so on SQLite `bd` and the read-only commands of `vc` never do.
"""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import sqlalchemy as sa

from storage import database
from storage.database import Connection, Database, PlainConnection

MAX_IDLE_CONNECTIONS = 5
CACHE_KIB = 1000  # small, so that an executor does not grow with its database
POOL_OPTIONS: dict[str, Any] = {
    "poolclass": sa.QueuePool,
    "max_overflow": -1,  # a thread never waits for a connection
    "pool_use_lifo": True,  # the one used last has the warmest cache
    "pool_reset_on_return": None,  # we roll back: the pool would log a failure as a traceback
}


class PooledDatabase(Database):
    """SQLite, with connections that the threads of one process share."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._engine = create_engine(path)
        # From 3.13 on, Python warns of a connection that is dropped while open.
        weakref.finalize(self, self._engine.pool.dispose).atexit = False

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        with explained_faults(self.path), closing(self._engine.raw_connection()) as pooled:
            driver = pooled.driver_connection
            assert isinstance(driver, sqlite3.Connection)
            try:
                with driver:  # commits, or rolls back
                    database.run_when_free(driver, database.begin_statement(write=write), self.path)
                    yield PlainConnection(driver)
            finally:
                if driver.in_transaction:
                    pooled.invalidate()

    def close(self) -> None:
        self._engine.pool.dispose()


def create_engine(path: str) -> sa.Engine:
    return sa.create_engine(
        "sqlite://",
        creator=lambda: database.connect(path, CACHE_KIB),
        pool_size=MAX_IDLE_CONNECTIONS,
        **POOL_OPTIONS,
    )


@contextmanager
def explained_faults(path: str) -> Iterator[None]:
    """Like `database.explained_faults`, also for the errors that SQLAlchemy has wrapped."""
    with database.explained_faults(path), drivers_own_errors():
        yield


@contextmanager
def drivers_own_errors() -> Iterator[None]:
    """Raise the driver's exception in place of SQLAlchemy's wrapper."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        raise error.orig or error from None
