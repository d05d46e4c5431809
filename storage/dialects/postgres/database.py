"""Transactions on PostgreSQL, for `bd` and for the executor's threads."""

import os
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import psycopg
import tenacity
from psycopg.pq import TransactionStatus

from storage.database import Connection, Database
from storage.dialects.postgres.address import Address
from storage.dialects.postgres.connection import SharedConnection
from storage.dialects.postgres.faults import explained_faults
from storage.dialects.postgres.link import Link
from storage.dialects.postgres.listening import BACKOFF, listening
from storage.errors import DatabaseUnreachable

DEFAULT_TIMEOUT_SECONDS = 10.0
READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Not one snapshot, which would be taken before the wait for the lock and miss its holder's work.
RENEW = "BEGIN ISOLATION LEVEL READ COMMITTED"
WRITE = RENEW + "; SELECT pg_advisory_xact_lock({key})"
CLAIM = RENEW + "; SELECT pg_advisory_xact_lock_shared({key})"


class SharedDatabase(Database):
    is_shared = True

    def __init__(self, url: str) -> None:
        self.address = Address(url)
        self._timeout = DEFAULT_TIMEOUT_SECONDS
        self._spares = _Spares()
        weakref.finalize(self, self._spares.close)

    def __str__(self) -> str:
        return str(self.address)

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
        self._spares.close()

    def close(self) -> None:
        self._spares.close()

    def connect(self) -> Link:
        return Link(self.address, self._timeout)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        patiently = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(DatabaseUnreachable),
            stop=lambda _: not self.keep_waiting(),
            wait=BACKOFF,
            reraise=True,
        )
        link = patiently(self._begin, begin)
        try:
            with explained_faults(self.address), link.kept_alive():
                yield (connection := SharedConnection(link))
                connection.commit()
        finally:
            self._give_back(link)

    def _begin(self, begin: str) -> Link:
        if spare := self._spares.take():
            try:
                return self._begin_on(lambda: spare, begin)
            except DatabaseUnreachable:  # it has outlived its server, and so have the others
                self._spares.close()
        return self._begin_on(self.connect, begin)

    def _begin_on(self, connect: Callable[[], Link], begin: str) -> Link:
        with explained_faults(self.address):
            link = connect()
            try:
                link.begin(begin.format(key=link.lock_key))
            except BaseException:
                link.close()
                raise
            return link

    def _give_back(self, link: Link) -> None:
        with suppress(psycopg.Error):  # then it is closed, which rolls back as well
            link.driver.rollback()
        is_idle = link.driver.info.transaction_status == TransactionStatus.IDLE
        if is_idle and link.timeout == self._timeout:
            self._spares.put(link)
        else:
            link.close()


class _Spares:
    """Connections between transactions. A forked child leaves its parent's alone."""

    def __init__(self) -> None:
        self._by_process: dict[int, list[Link]] = defaultdict(list)

    def put(self, link: Link) -> None:
        self._by_process[os.getpid()].append(link)

    def take(self) -> Link | None:
        try:
            return self._by_process[os.getpid()].pop()
        except IndexError:
            return None

    def close(self) -> None:
        while link := self.take():
            link.close()
