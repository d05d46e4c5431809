"""Waking the threads that wait for a change."""

import threading


class Wakeup:
    def __init__(self) -> None:
        self.rings = 0
        self._rung = threading.Condition()

    def notify(self) -> None:
        with self._rung:
            self.rings += 1
            self._rung.notify_all()

    def wait(self, seen: int, seconds: float) -> None:
        with self._rung:
            self._rung.wait_for(lambda: self.rings != seen, seconds)
