"""Connections and transactions.

Statements are written once, as portable SQL with named parameters, and run on either database.
The defaults here are SQLite's; `storage.dialects.postgres` overrides them.
"""

import json
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext

from storage import supported, times
from storage.errors import DatabaseUnavailable
from storage.light_typing import Any
from storage.lock_wait import LOOK_SECONDS, holders_of, wait_for

SCHEMA_VERSION = 6
BUSY_TIMEOUT_SECONDS = 60
Row = Sequence[Any]


class RollBack(Exception):
    """Ends a dry run's transaction without keeping what it did."""


class Connection(ABC):
    """An open transaction. A list may be passed for `IN :name`, at any length."""

    is_shared = False
    settings_file = ""  # the `config.yaml` of the session that opened it, if one did
    skip_locked = ""  # ends a SELECT on `issues i`: lock its rows, skipping those of other claims

    @abstractmethod
    def _execute(self, sql: str, parameters: Mapping[str, Any]) -> Any: ...

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Insert many rows with one statement."""

    def stream(self, sql: str, /, **parameters: Any) -> Iterator[Row]:
        found: Iterable[Row] = self._execute(sql, parameters)
        return iter(found)

    def rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        return list(self.stream(sql, **parameters))

    def column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self.stream(sql, **parameters)]

    def mapping(self, sql: str, /, **parameters: Any) -> dict[Any, Any]:
        """Return the second column by the first. Of a repeated key, the last row counts."""
        return {row[0]: row[1] for row in self.stream(sql, **parameters)}

    def value(self, sql: str, /, **parameters: Any) -> Any:
        """Return the first value of the first row, or None."""
        return next(iter(self.column(sql, **parameters)), None)

    def run(self, sql: str, /, **parameters: Any) -> int:
        """Run a statement, and return how many rows it changed."""
        return int(self._execute(sql, parameters).rowcount)

    def add(self, table: str, /, **values: Any) -> None:
        self.insert(table, list(values), [tuple(values.values())])

    def now(self) -> int:
        """Return the time on the database's clock, which is the same for all its machines."""
        return times.now()

    def notify(self, topic: str) -> None:  # noqa: B027
        """Send `topic` to everyone who is `listening`, once this transaction has committed."""

    def schema_version(self) -> int:
        return int(self.value("PRAGMA user_version"))


class Database(ABC):
    """Opens transactions on a tracker's database, for any number of threads."""

    is_shared = False
    # While this returns true, opening a transaction waits for an unreachable database.
    keep_waiting: Callable[[], bool] = staticmethod(lambda: False)

    @abstractmethod
    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        """Open a transaction that commits if the block ends normally, and otherwise rolls back.

        Writes run one at a time, and a read sees one snapshot.
        """

    def claiming(self) -> AbstractContextManager[Connection]:
        """Open a write that may run beside other claims, but not beside an ordinary write."""
        return self.transaction(write=True)

    def renewing(self) -> AbstractContextManager[Connection]:
        """Open a write that need not wait for the write lock, for a row that the writer owns."""
        return self.transaction(write=True)

    def listening(self, hear: Callable[[str], None]) -> AbstractContextManager[None]:
        """Call `hear` from another thread with each topic, or `*` if some may have been missed."""
        return nullcontext()

    def set_timeout(self, seconds: float) -> None:  # noqa: B027
        """Limit the wait on a network that drops packets."""

    def close(self) -> None:  # noqa: B027
        """Close the connections that are not in use. A later transaction opens another."""


class PlainDatabase(Database):
    """SQLite with a new connection for each transaction, for commands that must start fast."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._unused: list[sqlite3.Connection] = []

    def __del__(self) -> None:
        self.close()

    def is_current(self) -> bool:
        """Whether the schema is ours. If so, the next transaction takes over the connection."""
        with explained_faults(self.path):
            self._unused.append(connection := connect(self.path))
            if _version_of(connection) == SCHEMA_VERSION:
                return True
        self.close()
        return False

    def close(self) -> None:
        while connection := self._take_unused():
            connection.close()

    def _take_unused(self) -> sqlite3.Connection | None:
        try:
            return self._unused.pop()
        except IndexError:
            return None

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        with (
            explained_faults(self.path),
            closing(self._take_unused() or connect(self.path)) as connection,
        ):
            run_when_free(connection, begin_statement(write=write), self.path)
            yield PlainConnection(connection)
            connection.execute("COMMIT")


class PlainConnection(Connection):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def _execute(self, sql: str, parameters: Mapping[str, Any]) -> sqlite3.Cursor:
        return self._connection.execute(*with_lists(sql, parameters))

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        self._connection.executemany(insert_statement(table, columns), rows)


def connect(path: str, cache_kib: int = 32000) -> sqlite3.Connection:
    """Open the database. SQLite's own size of page cache would halve a count's speed."""
    if problem := supported.too_old("SQLite", sqlite3.sqlite_version):
        raise DatabaseUnavailable(f"{problem} {supported.how_to_upgrade('SQLite')}")
    # Left to itself the driver opens no transaction for a SELECT, which allows double claims.
    connection = sqlite3.connect(
        path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA foreign_keys = ON")
    run_when_free(connection, "PRAGMA synchronous = NORMAL", path)  # the first to read the file
    connection.execute(f"PRAGMA cache_size = -{cache_kib}")
    return connection


def run_when_free(connection: sqlite3.Connection, sql: str, path: str) -> None:
    """Run a statement that takes a lock. SQLite's own wait is silent, and ignores Ctrl+C."""

    def attempt() -> sqlite3.Cursor | None:
        try:
            return connection.execute(sql)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return None

    files = (path, f"{path}-shm")
    connection.execute(f"PRAGMA busy_timeout = {LOOK_SECONDS * 1000:.0f}")
    try:
        wait_for(f"the database {path}", attempt, lambda: holders_of(files), BUSY_TIMEOUT_SECONDS)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_SECONDS * 1000:.0f}")


def begin_statement(*, write: bool) -> str:
    """Return BEGIN. A writer locks at once, since a later upgrade fails instead of waiting."""
    return "BEGIN IMMEDIATE" if write else "BEGIN"


def insert_statement(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def schema_version(path: str) -> int:
    with explained_faults(path), closing(connect(path)) as connection:
        return _version_of(connection)


def _version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def explained_faults(path: str) -> Iterator[None]:
    """Add a hint to the errors that a user can fix. Any other is our bug, and is re-raised."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                hint = "Another process has held it for a minute; try again when that has ended."
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                hint = "Free some disk space and try again."
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                hint = "Check that you may write to its folder."
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                hint = "Move it away; the next command rebuilds the issues from the JSONL file."
            case _ if re.match(r"no such (module: fts5|(table|function): json_)", str(error)):
                hint = supported.how_to_upgrade("SQLite")
            case _:
                raise
        raise DatabaseUnavailable(f"Cannot use {path}: {error}. {hint}") from error


def with_lists(sql: str, parameters: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """Pass each list for `IN :name` as JSON, which SQLite's limit on parameters does not count."""
    if " IN :" not in sql:
        return sql, parameters
    encoded = {
        name: json.dumps(list(value)) if isinstance(value, list | tuple | set) else value
        for name, value in parameters.items()
    }
    return re.sub(r" IN (:\w+)", r" IN (SELECT value FROM json_each(\1))", sql), encoded
