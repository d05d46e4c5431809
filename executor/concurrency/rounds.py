"""Asking another thread for a round of its work, and knowing when that has been done."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from executor.concurrency.cancel import POLL_SECONDS, CancelToken
from executor.concurrency.wakeup import Wakeup


class Rounds:
    """Requests that come during one round share the next. If nobody serves, none is pending."""

    def __init__(self) -> None:
        self.is_served = False
        self._asked = Wakeup()
        self.answered = self._last_urgent = 0

    @property
    def are_pending(self) -> bool:
        return self._awaits(self._asked.notifications)

    def ask(self, *, urgent: bool = False) -> None:
        if urgent:
            self._last_urgent = self._asked.notifications + 1
        self._asked.notify()

    def wait(self, seconds: float, stop: CancelToken) -> None:
        """Wait until the requests so far are answered, `stop` is cancelled or the time is up."""
        request, deadline = self._asked.notifications, time.monotonic() + seconds
        while self._awaits(request) and not stop.is_cancelled() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 2)

    def await_request(self, seconds: float) -> None:
        self._asked.wait(self.answered, seconds)

    @contextmanager
    def answering(self) -> Iterator[tuple[bool, bool]]:
        """Count the block as a round, however it ends. Yield if it was asked for, and urgently."""
        request = self._asked.notifications
        try:
            yield request > self.answered, self._last_urgent > self.answered
        finally:
            self.answered = request

    def _awaits(self, request: int) -> bool:
        return self.is_served and self.answered < request
