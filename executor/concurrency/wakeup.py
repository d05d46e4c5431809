"""Waking the threads that wait for a change."""

import threading


class Wakeup:
    """A condition that counts its notifications, so that none is missed before a wait."""

    def __init__(self) -> None:
        self.notifications = 0
        self._changed = threading.Condition()

    def notify(self) -> None:
        with self._changed:
            self.notifications += 1
            self._changed.notify_all()

    def wait(self, seen: int, seconds: float) -> None:
        """Wait until the count is no longer `seen`, or for `seconds` at most."""
        with self._changed:
            self._changed.wait_for(lambda: self.notifications != seen, seconds)
