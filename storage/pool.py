"""The executor's way to the database: connections that its threads share.

SQLAlchemy has such a pool, but importing it would be a quarter of the start of every `vc` command.
"""

import sqlite3
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from storage import database
from storage.database import Connection, Database, PlainConnection
from storage.location import shared_database
from storage.workspace import Workspace

MOST_SPARES = 5


def open_database(workspace: Workspace) -> Database:
    return shared_database() or PooledDatabase(workspace.database)


class PooledDatabase(Database):
    def __init__(self, path: str) -> None:
        self.path = path
        self._spares: deque[sqlite3.Connection] = deque()
        # From 3.13 on, Python warns of a connection that is dropped while open.
        weakref.finalize(self, _close_all, self._spares).atexit = False

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        with database.explained_faults(self.path), self._borrowed() as connection, connection:
            database.run_when_free(connection, database.begin_statement(write=write), self.path)
            yield PlainConnection(connection)

    def close(self) -> None:
        _close_all(self._spares)

    @contextmanager
    def _borrowed(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._spares.pop()
        except IndexError:
            connection = database.connect(self.path)
        try:
            yield connection
        finally:
            if connection.in_transaction or len(self._spares) >= MOST_SPARES:
                connection.close()
            else:
                self._spares.append(connection)


def _close_all(spares: deque[sqlite3.Connection]) -> None:
    with suppress(IndexError):
        while True:
            spares.pop().close()
