"""Time as a running program feels it."""

import time

LONGEST_TICK = 2.0


class AwakeClock:
    """Seconds since it was made, leaving out any long gap between two readings.

    Read it often: a gap then means that the machine slept or the process was stopped.
    """

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._awake = 0.0

    def read(self) -> float:
        now = time.monotonic()
        self._awake += min(now - self._last, LONGEST_TICK)
        self._last = now
        return self._awake
