"""Being there for the other machines of a shared database: renewing the lease, and listening."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from executor.errors import ENVIRONMENT_FAULTS
from executor.project import Project
from storage.ledger import executors, locks, queue
from storage.ledger.events import EventKind

RENEWALS_IN_A_LEASE = 6
LONGEST_HANG = 10
WAITING = "The database cannot be reached. Waiting for it; agents work on while the lease lasts."


@contextmanager
def heartbeat(project: Project) -> Iterator[None]:
    database = project.session.database
    if not database.is_shared:
        yield
        return
    keeper = _Keeper(project)
    database.set_timeout(min(LONGEST_HANG, project.settings.lease / 3))
    database.keep_waiting = keeper.is_worth_waiting
    project.lease.extend(time.monotonic(), project.settings.lease)
    keeper.start()
    try:
        with database.listening(keeper.hear):
            yield
    finally:
        keeper.over.set()
        keeper.join()
        project.lease.give_up()


class _Keeper(threading.Thread):
    def __init__(self, project: Project) -> None:
        super().__init__(name="lease", daemon=True)
        self.over = threading.Event()
        self._project = project
        self._told: set[str] = set()  # since the last renewal

    def run(self) -> None:
        while not self.over.wait(self._project.settings.lease / RENEWALS_IN_A_LEASE):
            try:
                self._renew()
            except ENVIRONMENT_FAULTS as fault:
                self._tell(f"The lease cannot be renewed. {fault}")

    def hear(self, topic: str) -> None:
        if topic != queue.TOPIC:
            self._project.tracker_bell.notify()
        self._project.queue_bell.notify()

    def is_worth_waiting(self) -> bool:
        """Not once the lease has lapsed, since a thread that waits cannot stop its agent."""
        self._tell(WAITING)
        project = self._project
        return not (project.lease.has_lapsed() or project.stop.requested or self.over.is_set())

    def _renew(self) -> None:
        project = self._project
        with project.session.database.renewing() as db:
            asked_at, until = time.monotonic(), project.lease_end(db)
            was_taken = executors.renew(db, project.executor_id, until)
            locks.renew(db, set(project.lease.turns), project.executor_id, until)
        project.lease.extend(asked_at, project.settings.lease, was_taken=was_taken)
        if self._told:
            self._told.clear()
            project.publish(project.event(EventKind.RECONNECTED, "The database answers again."))

    def _tell(self, words: str) -> None:
        if words not in self._told:
            self._told.add(words)
            self._project.publish(self._project.event(EventKind.WAITING, words))
