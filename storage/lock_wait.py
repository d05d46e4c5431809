"""Wait for a lock, with a message that names its holder, a time limit, and respect for Ctrl+C.

A lock is never taken from its holder, so one that wakes from a suspension still has it alone.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from storage.errors import DatabaseUnavailable
from storage.light_typing import NamedTuple, TypeVar
from storage.terminal import one_line

T = TypeVar("T")

PATIENCE_SECONDS = 60.0
SUSPENDED_SECONDS = 15.0
CANCELLED_SECONDS = 3.0  # a clean-up needs its locks too, and a healthy holder soon lets go
QUIET_SECONDS = 2.0
LOOK_SECONDS = 0.25
ASLEEP_SECONDS = 5.0  # a longer gap between polls means that we were suspended, not waiting
KERNEL_LOCKS = "/proc/locks"

# Both belong to the process, as signals do. A wait that was given up keeps its start, so that
# each step of the clean-up does not wait for the same holder all over again.
_cancelled = False
_waits: dict[str, "_Wait"] = {}


class LockHeld(DatabaseUnavailable):
    """Another process has kept a lock for longer than we wait."""


class Holder(NamedTuple):
    name: str
    is_suspended: bool = False
    is_us: bool = False


def cancel() -> None:
    """End every wait of this process soon, now and from now on. Safe in a signal handler."""
    global _cancelled
    _cancelled = True


def wait_for(
    what: str,
    attempt: Callable[[], T | None],
    holders: Callable[[], list[Holder]],
    patience: float | None = None,
) -> T:
    """Repeat `attempt` until its result is true and return that, or raise `LockHeld`."""
    started = polled = time.monotonic()
    warned = False
    while not (taken := attempt()):
        now = time.monotonic()
        time.sleep(min(0.001 + (now - started) / 10, 0.05))
        if now - polled < LOOK_SECONDS:
            continue
        was_asleep, polled = now - polled > ASLEEP_SECONDS, now
        found = holders() or [Holder("another process")]
        if was_asleep or any(it.is_us for it in found):  # our own thread's waits end by themselves
            _waits.pop(what, None)
            continue
        wait = _waits.setdefault(what, _Wait(what, now))
        wait.give_up_if_due(found, now, patience or PATIENCE_SECONDS)
        if now - wait.since > QUIET_SECONDS and not warned:
            import logging  # too slow for a `bd` that does not have to wait

            # On standard error, not in the event log: the database may be what is locked.
            logging.getLogger(__name__).warning(f"Waiting for {what}, held by {_names(found)}.")
            warned = True
    _waits.pop(what, None)
    return taken


def holders_of(files: Iterable[str | os.PathLike[str]]) -> list[Holder]:
    """Return the processes with an exclusive lock on any of these files. Empty except on Linux."""
    if not os.path.exists(KERNEL_LOCKS):
        return []
    inodes = set()
    for file in files:
        with suppress(FileNotFoundError):
            inodes.add(str(os.stat(file).st_ino))
    with open(KERNEL_LOCKS) as table:  # 7: FLOCK ADVISORY WRITE pid major:minor:inode 0 EOF
        locks = [line.split()[3:6] for line in table if "->" not in line]
    ours = (it for it in locks if it[0] == "WRITE" and it[2].rpartition(":")[2] in inodes)
    return [holder(pid) for pid in sorted({int(it[1]) for it in ours}) if pid > 0]


def holder(pid: int) -> Holder:
    import psutil  # too slow for a `bd` that does not have to wait

    try:
        process = psutil.Process(pid)
        is_suspended = process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
        name = f"process {pid} ({one_line(process.name())}{', suspended' * is_suspended})"
    except psutil.Error:  # it has just ended, or is another user's
        return Holder(f"process {pid}")
    return Holder(name, is_suspended, pid == os.getpid())


class _Wait:
    def __init__(self, what: str, now: float) -> None:
        self._what = what
        self.since = self._holder_awake_at = now

    def give_up_if_due(self, holders: list[Holder], now: float, timeout: float) -> None:
        hint = "Continue it (`fg`, or `kill -CONT` and its id) or end it, and try again."
        if not all(it.is_suspended for it in holders):
            self._holder_awake_at = now
            hint = "Let it finish or end it, and try again."
        # Where Ctrl+C raises, this wait may belong to the clean-up after it.
        is_interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        limit = CANCELLED_SECONDS if _cancelled or is_interrupted else timeout
        if now - self.since <= limit and now - self._holder_awake_at <= SUSPENDED_SECONDS:
            return
        if is_interrupted:
            raise KeyboardInterrupt
        raise LockHeld(f"Gave up waiting for {self._what}, held by {_names(holders)}. {hint}")


def _names(holders: list[Holder]) -> str:
    return " and ".join(it.name for it in holders)
