"""A clock that excludes suspended time, and a thread that detects suspensions."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LONGEST_TICK = 0.5
SHORTEST_GAP = 5.0


class AwakeClock:
    """Seconds since it was made, leaving out any long gap between two readings.

    Read it often: a gap then means that the machine slept or the process was stopped.
    """

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._last_on_calendar = time.time()  # which, unlike the other, goes on during sleep
        self._awake = 0.0
        self.has_slept = False

    def read(self) -> float:
        now, on_calendar = time.monotonic(), time.time()
        self._awake += min(now - self._last, LONGEST_TICK)
        self.has_slept |= on_calendar - self._last_on_calendar >= SHORTEST_GAP
        self._last, self._last_on_calendar = now, on_calendar
        return self._awake


@contextmanager
def watching_for_gaps(tell: Callable[[float], None]) -> Iterator[None]:
    """Call `tell` with the length of each suspension, from a thread, since others may block."""
    done = threading.Event()

    def watch() -> None:
        while not done.is_set():
            before = time.time()  # the monotonic clock stands still while the machine sleeps
            done.wait(LONGEST_TICK)
            if (gap := time.time() - before) >= SHORTEST_GAP:
                tell(gap)

    watcher = threading.Thread(target=watch, name="gaps")
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
