"""Hearing what people ask of this executor. A thread listens, since all others may block."""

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
    def __init__(self, project: Project) -> None:
        self._project = project
        self.heard: list[Request] = []
        self.runs: frozenset[str] = frozenset()  # those under way
        self.purpose: str | None = None  # the run that the executor was started for, if any

    @contextmanager
    def listening(self) -> Iterator[None]:
        over = threading.Event()
        self.poll()
        listener = threading.Thread(target=self._listen, args=[over], name="orders", daemon=True)
        listener.start()
        try:
            yield
        finally:
            over.set()
            listener.join()

    def paused_by(self) -> str | None:
        return self._asked_by(Ask.PAUSE, EVERYONE)

    def finish_asked_by(self) -> str | None:
        return self._asked_by(Ask.FINISH, self._project.executor_id)

    def stopped_by(self) -> str | None:
        executor_id = self._project.executor_id
        return self._asked_by(Ask.STOP, executor_id) or self._asked_by(Ask.STOP, self.purpose)

    def stop_for(self, run_id: str) -> CancelToken:
        """Due when the executor stops, or when a person stops this run alone."""
        return LinkedCancelToken(self._project.stop, lambda: bool(self._asked_by(Ask.STOP, run_id)))

    def _asked_by(self, kind: Ask, subject: str | None) -> str | None:
        return next(
            (it.person for it in self.heard if (it.kind, it.subject) == (kind, subject)), None
        )

    def _listen(self, over: threading.Event) -> None:
        project, was_deaf = self._project, False
        while not over.wait(LISTEN_SECONDS):
            try:
                self.poll()
                was_deaf = False
            except ENVIRONMENT_FAULTS as fault:
                if not was_deaf:
                    project.publish(
                        project.event(EventKind.WARNING, f"Cannot hear `vc stop`. {fault}")
                    )
                was_deaf = True

    def poll(self) -> None:
        subjects = [EVERYONE, self._project.executor_id, *self.runs, *filter(None, [self.purpose])]
        with self._project.reading() as db:
            self.heard = requests.of(db, subjects)
        if self.stopped_by():
            self._project.stop.requested = True
