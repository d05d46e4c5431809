"""The executor's view of its own lease, by its own clock. With no lease, nothing lapses."""

import math
import time
from collections.abc import Callable

# The rest is for ending the agents before anyone else may start on their issues.
TRUSTED_SHARE = 0.9


class Lease:
    def __init__(self) -> None:
        self.locks: set[str] = set()  # the distributed locks held, which are renewed with it
        self._good_until = math.inf
        self._lapses = 0
        self._shaky_until = -math.inf

    def extend(self, asked_at: float, seconds: float, *, was_taken: bool = False) -> None:
        """Record a renewal. `was_taken` means that another executor had declared us dead."""
        if was_taken or self.has_lapsed():
            self._lapses += 1
            self._shaky_until = asked_at + seconds
        self._good_until = asked_at + seconds * TRUSTED_SHARE

    def give_up(self) -> None:
        self._good_until = math.inf

    def has_lapsed(self) -> bool:
        return time.monotonic() > self._good_until

    def is_shaky(self) -> bool:
        """Whether the lease lapsed recently, so that others may have been unable to renew too."""
        return self.has_lapsed() or time.monotonic() < self._shaky_until

    def watch(self) -> Callable[[], bool]:
        """Return a test of whether the lease has lapsed since now, even if it was then renewed."""
        lapses = self._lapses
        return lambda: self.has_lapsed() or self._lapses != lapses
