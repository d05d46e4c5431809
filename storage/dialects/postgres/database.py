"""Transactions on PostgreSQL, on connections from SQLAlchemy's pool."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import psycopg
import sqlalchemy as sa
import tenacity
from psycopg.pq import TransactionStatus

from storage.database import Connection, Database
from storage.dialects.postgres.address import Address
from storage.dialects.postgres.connection import SharedConnection
from storage.dialects.postgres.faults import explained_faults
from storage.dialects.postgres.link import Link, create_engine, link_of
from storage.dialects.postgres.listening import BACKOFF, listening
from storage.errors import DatabaseUnreachable

DEFAULT_TIMEOUT_SECONDS = 10.0
READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Not one snapshot, which would be taken before the wait for the lock and miss its holder's work.
RENEW = "BEGIN ISOLATION LEVEL READ COMMITTED"
WRITE = RENEW + "; SELECT pg_advisory_xact_lock({key})"
CLAIM = RENEW + "; SELECT pg_advisory_xact_lock_shared({key})"

# By process id, since a forked child must neither use nor close its parent's connections, and by
# timeout, which is fixed when a connection is made.
_Engines = dict[tuple[int, float], sa.Engine]


class SharedDatabase(Database):
    is_shared = True

    def __init__(self, url: str) -> None:
        self.address = Address(url)
        self._timeout = DEFAULT_TIMEOUT_SECONDS
        self._engines: _Engines = {}
        weakref.finalize(self, _close_idle, self._engines)

    def __str__(self) -> str:
        return str(self.address)

    @property
    def engine(self) -> sa.Engine:
        key = (os.getpid(), self._timeout)
        if key not in self._engines:  # of two threads that get here, `setdefault` lets one win
            self._engines.setdefault(key, create_engine(self.address, self._timeout))
        return self._engines[key]

    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        return self._transaction(WRITE if write else READ)

    def claiming(self) -> AbstractContextManager[Connection]:
        return self._transaction(CLAIM)

    def renewing(self) -> AbstractContextManager[Connection]:
        return self._transaction(RENEW)

    def listening(self, hear: Callable[[str], None]) -> AbstractContextManager[None]:
        return listening(self.connect, hear)

    def set_timeout(self, seconds: float) -> None:
        self._timeout = seconds
        self.close()

    def close(self) -> None:
        _close_idle(self._engines)

    def connect(self) -> Link:
        """Open a connection outside the pool."""
        return Link(self.address, self._timeout)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with_retry = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(DatabaseUnreachable),
            stop=lambda _: not self.keep_waiting(),
            wait=BACKOFF,
            reraise=True,
        )
        pooled = with_retry(self._begin, begin)
        link = link_of(pooled)
        try:
            with explained_faults(self.address), link.kept_alive():
                yield (connection := SharedConnection(link))
                connection.commit()
        finally:
            with suppress(psycopg.Error):  # then it is closed below, which rolls back as well
                link.driver.rollback()
            if link.driver.info.transaction_status == TransactionStatus.IDLE:
                pooled.close()
            else:
                pooled.invalidate()

    def _begin(self, begin: str) -> sa.PoolProxiedConnection:
        """BEGIN itself finds a dead connection; `pool_pre_ping` would add a round trip to each."""
        pool = self.engine.pool
        if isinstance(pool, sa.QueuePool) and pool.checkedin():
            try:
                return self._check_out(begin)
            except DatabaseUnreachable:  # the server has restarted, so the others are dead too
                self.close()
        return self._check_out(begin)

    def _check_out(self, begin: str) -> sa.PoolProxiedConnection:
        with explained_faults(self.address):
            pooled = self.engine.raw_connection()
            try:
                link = link_of(pooled)
                link.begin(begin.format(key=link.lock_key))
            except BaseException:
                pooled.invalidate()
                raise
            return pooled


def _close_idle(engines: _Engines) -> None:
    for (pid, _), engine in list(engines.items()):
        if pid == os.getpid():
            engine.pool.dispose()
