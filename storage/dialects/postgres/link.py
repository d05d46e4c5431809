"""One connection to the server, set up so that neither end waits long for one that has gone."""

import math
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
import sqlalchemy as sa

from storage import supported
from storage.database import BUSY_TIMEOUT_SECONDS
from storage.dialects.postgres.address import Address
from storage.dialects.postgres.faults import NO_OPTIONS
from storage.dialects.postgres.values import ADAPTERS
from storage.engine import POOL_OPTIONS
from storage.errors import DatabaseUnavailable
from storage.lock_wait import LOOK_SECONDS, Holder, wait_for

SILENCE_SECONDS = 20.0  # after which the server ends a client's transaction, and frees its locks
HOLDERS = """
SELECT concat_ws(' ', 'server process', pid, 'for ' || application_name, 'at ' || host(client_addr))
FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE locktype = 'advisory' AND granted AND datname = current_database()
  AND (classid::bigint << 32 | objid::bigint) = %s ORDER BY pid"""


class Link:
    """The driver's connection, with the advisory lock and the channel of its schema."""

    def __init__(self, address: Address, timeout: float) -> None:
        # With client-side binding a statement is one message, so the server's idle timeout still
        # ends a client that freezes while sending it. With COPY or Bind it would not.
        self.driver = psycopg.connect(
            **_client_settings(timeout) | address.parts,
            autocommit=True,
            cursor_factory=psycopg.ClientCursor,
            context=ADAPTERS,
        )
        try:
            version = self.driver.info.parameter_status("server_version")
            supported.require("PostgreSQL", str(version), DatabaseUnavailable)
            [(schema, search_path, pid)] = self.driver.execute(
                "SELECT current_schema, current_setting('search_path'), pg_backend_pid()"
            ).fetchall()
            # A pooler makes up the process id that it announces. It may give the server's session
            # to another client after each transaction, so nothing of ours may outlast one.
            self.is_pooled: bool = pid != self.driver.info.backend_pid
            if self.is_pooled:
                _require_search_path(address, self.driver.info.options, search_path)
            else:
                self.driver.execute(_server_settings("SESSION"))
        except BaseException:
            self.close()
            raise
        # Locks and channels are per database already. This key separates its schemas too.
        self.lock_key = int.from_bytes(b"vcbd") << 32 | zlib.crc32(str(schema).encode())
        self.channel = f"vc_{self.lock_key}"

    def close(self) -> None:
        self.driver.close()

    def begin(self, statements: str) -> None:
        """Begin, waiting for any lock in short steps: one long wait is silent and unstoppable."""
        limit = "SET LOCAL lock_timeout = {:.0f}".format
        begin, *locks = statements.split("; ")
        if self.is_pooled:
            begin += f"; {_server_settings('LOCAL')}"
        steps = (begin, limit(LOOK_SECONDS * 1000), *locks, limit(BUSY_TIMEOUT_SECONDS * 1000))

        def attempt() -> bool:
            try:
                self.driver.execute("; ".join(steps))
            except psycopg.errors.LockNotAvailable:
                self.driver.rollback()
                return False
            return True

        def holders() -> list[Holder]:
            return [Holder(name) for (name,) in self.driver.execute(HOLDERS, [self.lock_key])]

        wait_for("the shared database", attempt, holders, BUSY_TIMEOUT_SECONDS)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Ping the server meanwhile, so that it does not take a busy client for a frozen one."""
        done = threading.Event()

        def ping() -> None:
            with suppress(psycopg.Error):  # the transaction's next statement meets it too
                while not done.wait(SILENCE_SECONDS / 5):
                    self.driver.execute("")

        thread = threading.Thread(target=ping, name="database-keepalive", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def create_engine(address: Address, timeout: float) -> sa.Engine:
    """Return an engine that pools any number of links. It is never given the password."""
    engine = sa.create_engine(
        "postgresql+psycopg://", pool_size=0, use_native_hstore=False, **POOL_OPTIONS
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_: sa.Dialect, entry: sa.pool.ConnectionPoolEntry, *__: Any) -> object:
        link = entry.info["link"] = Link(address, timeout)
        return link.driver

    return engine


def link_of(connection: sa.PoolProxiedConnection | sa.Connection) -> Link:
    link: Link = connection.info["link"]
    return link


def _client_settings(timeout: float) -> dict[str, Any]:
    return {
        "fallback_application_name": "vc",
        "client_encoding": "UTF8",
        "connect_timeout": math.ceil(timeout),
        "tcp_user_timeout": round(timeout * 1000),
        "keepalives_idle": math.ceil(timeout / 2),
        "keepalives_interval": 1,
        "keepalives_count": math.ceil(timeout / 2),
    }


def _require_search_path(address: Address, options: str, search_path: str) -> None:
    """Raise if a pooler ignored `options`, which would put our tables in another schema."""
    if (asked := re.search(r"search_path=(\S+)", options)) and asked[1] != search_path:
        raise DatabaseUnavailable(f"Cannot use {address}: `options` had no effect. {NO_OPTIONS}")


def _server_settings(scope: str) -> str:
    settings = {
        "idle_in_transaction_session_timeout": round(SILENCE_SECONDS * 1000),
        "tcp_user_timeout": round(SILENCE_SECONDS * 1000),
        "tcp_keepalives_idle": math.ceil(SILENCE_SECONDS / 2),
        "tcp_keepalives_interval": 1,
        "tcp_keepalives_count": math.ceil(SILENCE_SECONDS / 2),
        "lock_timeout": BUSY_TIMEOUT_SECONDS * 1000,
        "standard_conforming_strings": "on",
        "jit": "off",  # compiling the readiness query takes far longer than running it
    }
    return "; ".join(f"SET {scope} {name} = {value}" for name, value in settings.items())
