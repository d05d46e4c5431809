"""Move the executor's clocks on a signal, so that no test races a short time limit.

Both work in this process and in those forked from it later.
"""

import time
from types import SimpleNamespace

from executor.process import clock, running

HOUR = 3600


def running_out_of_time(monkeypatch, folder):
    """Return a shell command that makes hours pass for whoever runs it. Run one at a time."""
    late = folder / "late"

    class Clock(clock.AwakeClock):
        def __init__(self):
            super().__init__()
            late.unlink(missing_ok=True)
            self.skipped = 0

        def read(self):
            self.skipped += HOUR * late.exists()
            return super().read() + self.skipped

    monkeypatch.setattr(running, "AwakeClock", Clock)
    return f"touch {late}"


def suspension(monkeypatch, folder):
    """Return a function that lets an hour pass at once. Call it while the executor is stopped."""
    woken = folder / "woken"
    shifted = SimpleNamespace(
        time=lambda: time.time() + HOUR * woken.exists(),
        monotonic=lambda: time.monotonic() + HOUR * woken.exists(),
    )
    monkeypatch.setattr(clock, "time", shifted)
    return woken.touch
