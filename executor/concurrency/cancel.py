"""Cancellation: the token that every wait in the executor checks, and the signals that set it."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from executor.outcome import STOPPED, EndRun
from storage import lock_wait

POLL_SECONDS = 0.1
ECHO_SECONDS = 1.0  # wrappers such as `timeout` deliver one signal twice

_received: list[tuple[int, float]] = []  # each signal to this process, and when it came


def signal_status() -> int | None:
    """Return the exit status for the first signal received, which overrides later failures."""
    return 128 + _received[0][0] if _received else None


class CancelToken:
    """A request to stop. It is a plain flag, because a signal handler must not take a lock."""

    def __init__(self) -> None:
        self.requested = False
        self.signal: int | None = None

    def listen_for_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, self._on_signal)

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """Cancel on a signal during the block. Afterwards Ctrl+C interrupts as usual."""
        usual = signal.getsignal(signal.SIGINT)
        self.listen_for_signals()
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)

    def is_cancelled(self) -> bool:
        """Whether to stop. A second Ctrl+C cancels even a token that outlasts the first."""
        is_repeated = bool(_received) and _received[-1][1] - _received[0][1] > ECHO_SECONDS
        return self.requested or is_repeated

    def check(self) -> None:
        """Raise `EndRun` if cancelled."""
        if self.is_cancelled():
            raise EndRun(STOPPED)

    def sleep(self, seconds: float) -> None:
        """Sleep, but raise `EndRun` as soon as the token is cancelled."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, POLL_SECONDS))

    def _on_signal(self, number: int, _frame: FrameType | None) -> None:
        self.requested = True
        self.signal = self.signal or number
        _received.append((number, time.monotonic()))
        lock_wait.cancel()


class LinkedCancelToken(CancelToken):
    """Cancelled with its parent token, or once `unwanted()` is true."""

    def __init__(self, stop: CancelToken, unwanted: Callable[[], bool]) -> None:
        self._parent, self._unwanted = stop, unwanted

    def __getattr__(self, name: str) -> object:
        return getattr(self._parent, name)

    def is_cancelled(self) -> bool:
        return self._parent.is_cancelled() or self._unwanted()
