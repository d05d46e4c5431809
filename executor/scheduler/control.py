"""Polling for `vc pause` and `vc stop`, on a thread of its own since all others may block."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from executor.concurrency.cancel import CancelToken, LinkedCancelToken
from executor.errors import ENVIRONMENT_FAULTS
from executor.project import Project
from storage.ledger import requests
from storage.ledger.events import EventKind
from storage.ledger.requests import EVERYONE, Ask, Request

LISTEN_SECONDS = 0.4


class ControlRequests:
    """What people have asked of this executor and its runs, as of the last poll."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.requests: list[Request] = []
        self.run_ids: frozenset[str] = frozenset()  # those under way
        self.first_run_id: str | None = None  # the run that the executor was started for

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Poll in the background for the length of the block."""
        done = threading.Event()
        self.poll()
        listener = threading.Thread(target=self._listen, args=[done], name="control", daemon=True)
        listener.start()
        try:
            yield
        finally:
            done.set()
            listener.join()

    def paused_by(self) -> str | None:
        return self._asked_by(Ask.PAUSE, EVERYONE)

    def finish_asked_by(self) -> str | None:
        return self._asked_by(Ask.FINISH, self._project.executor_id)

    def stopped_by(self) -> str | None:
        executor_id = self._project.executor_id
        return self._asked_by(Ask.STOP, executor_id) or self._asked_by(Ask.STOP, self.first_run_id)

    def stop_for(self, run_id: str) -> CancelToken:
        """Return a token that is cancelled when the executor or this one run is stopped."""
        return LinkedCancelToken(self._project.stop, lambda: bool(self._asked_by(Ask.STOP, run_id)))

    def _asked_by(self, kind: Ask, subject: str | None) -> str | None:
        return next(
            (it.person for it in self.requests if (it.kind, it.subject) == (kind, subject)), None
        )

    def _listen(self, done: threading.Event) -> None:
        was_failing = False
        while not done.wait(LISTEN_SECONDS):
            try:
                self.poll()
                was_failing = False
            except ENVIRONMENT_FAULTS as fault:
                if not was_failing:
                    warning = f"Cannot check for `vc stop`. {fault}"
                    self._project.publish_unstored(EventKind.WARNING, warning)
                was_failing = True

    def poll(self) -> None:
        """Read the requests, and cancel the executor if one asks it to stop."""
        run_ids = filter(None, [*self.run_ids, self.first_run_id])
        subjects = [EVERYONE, self._project.executor_id, *run_ids]
        with self._project.reading() as db:
            self.requests = requests.of(db, subjects)
        if self.stopped_by():
            self._project.stop.requested = True
