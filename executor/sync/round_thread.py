"""The thread on which an executor talks to a forge, so that a slow one holds up no other."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from executor.concurrency.cancel import POLL_SECONDS
from executor.errors import ENVIRONMENT_FAULTS
from executor.outcome import EndRun
from executor.project import Project
from storage.ledger.events import EventKind

LOOK_SECONDS = 2.0  # between looks at whether a round is due
EXIT_SECONDS, STOP_SECONDS = 30.0, 1.0  # for a round to end, unless we are stopped, and if we are


class RoundThread(threading.Thread, ABC):
    """A daemon, since a call cannot be interrupted. Leaving it behind is as safe as a kill."""

    def __init__(self, project: Project) -> None:
        super().__init__(name="forge", daemon=True)
        self._project = project
        self._is_done = False
        self._last_warning: str | None = None

    @contextmanager
    def polling(self) -> Iterator[None]:
        """Serve `Project.syncs`, and sync when a round is due, for the length of the block."""
        syncs, stop = self._project.syncs, self._project.stop
        syncs.is_served = True
        self.start()
        try:
            yield
        finally:
            deadline = time.monotonic() + EXIT_SECONDS
            syncs.wait(EXIT_SECONDS, stop)
            self._is_done = True
            syncs.ask()  # to wake it
            self.join(STOP_SECONDS)
            while self.is_alive() and not stop.is_cancelled() and time.monotonic() < deadline:
                self.join(POLL_SECONDS)

    def run(self) -> None:
        syncs = self._project.syncs
        try:
            syncs.await_request(LOOK_SECONDS)  # the loop's first, which says how urgent it is
            while not self._is_done:
                with syncs.answering() as (asked, urgent):
                    try:
                        self._poll(asked=asked, urgent=urgent)
                    except (EndRun, *ENVIRONMENT_FAULTS) as fault:
                        if not self._project.stop.requested:
                            self._warn(f"Could not sync with the forge. {fault}")
                syncs.await_request(LOOK_SECONDS)
        finally:
            syncs.is_served = False  # or a drain would wait for ever

    @abstractmethod
    def _poll(self, *, asked: bool, urgent: bool) -> None:
        """Do a round, if one is due."""

    def _warn(self, message: str) -> None:
        """Warn once. It is not stored: `vc status` has the failure for as long as it lasts."""
        if message != self._last_warning:
            self._last_warning = message
            self._project.publish_unstored(EventKind.WARNING, message)
