"""The heartbeat: renew the executor's lease, and listen for database notifications."""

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
    """Keep the lease renewed for the length of the block. Only a shared database has leases."""
    database = project.session.database
    if not database.is_shared:
        yield
        return
    thread = _Heartbeat(project)
    database.set_timeout(min(LONGEST_HANG, project.settings.lease / 3))
    database.keep_waiting = thread.is_worth_waiting
    project.lease.extend(time.monotonic(), project.settings.lease)
    thread.start()
    try:
        with database.listening(thread.on_notification):
            yield
    finally:
        thread.done.set()
        thread.join()
        project.lease.give_up()


class _Heartbeat(threading.Thread):
    def __init__(self, project: Project) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self.done = threading.Event()
        self._project = project
        self._published: set[str] = set()  # since the last renewal

    def run(self) -> None:
        while not self.done.wait(self._project.settings.lease / RENEWALS_IN_A_LEASE):
            try:
                self._renew()
            except ENVIRONMENT_FAULTS as fault:
                self._publish_once(f"The lease cannot be renewed. {fault}")

    def on_notification(self, topic: str) -> None:
        if topic != queue.TOPIC:
            self._project.tracker_bell.notify()
        self._project.queue_bell.notify()

    def is_worth_waiting(self) -> bool:
        """Whether to keep waiting for the database.

        Not once the lease has lapsed, since a thread that waits cannot stop its agent.
        """
        self._publish_once(WAITING)
        project = self._project
        return not (project.lease.has_lapsed() or project.stop.requested or self.done.is_set())

    def _renew(self) -> None:
        project = self._project
        with project.session.database.renewing() as db:
            asked_at, until = time.monotonic(), project.lease_end(db)
            was_taken = executors.renew(db, project.executor_id, until)
            locks.renew(db, set(project.lease.locks), project.executor_id, until)
        project.lease.extend(asked_at, project.settings.lease, was_taken=was_taken)
        if self._published:
            self._published.clear()
            project.publish_unstored(EventKind.RECONNECTED, "The database answers again.")

    def _publish_once(self, message: str) -> None:
        if message not in self._published:
            self._published.add(message)
            self._project.publish_unstored(EventKind.WAITING, message)
