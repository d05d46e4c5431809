"""The portable net under the shim: processes that a sandbox started, known by a mark."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import psutil

from storage import sandbox_marker

MARK = sandbox_marker.VARIABLE
GRACE_SECONDS = 1.5
OUT_OF_REACH = (psutil.Error, ProcessLookupError)  # it has ended, or is another user's


def by_mark(
    variable: str = MARK, wanted: Callable[[str], bool] = bool
) -> dict[str, list[psutil.Process]]:
    """Never by name or folder: a person may have a shell, or an agent of their own, in there."""
    pids = defaultdict(list)
    for pid in psutil.pids():
        if mark := _mark_of(pid, variable):
            pids[mark].append(pid)
    found = defaultdict(list)
    for mark in filter(wanted, pids):
        for pid in pids[mark]:
            with suppress(*OUT_OF_REACH):  # by now the pid may be another's
                if (process := psutil.Process(pid)).environ().get(variable) == mark:
                    found[mark].append(process)
    return found


def kill_orphans(sandbox: str) -> int:
    """Ask, then kill, and say how many there were."""
    seen: set[psutil.Process] = set()
    started = time.monotonic()
    while alive := set(filter(is_running, seen | _of_sandbox(sandbox))):
        if (waited := time.monotonic() - started) > 4 * GRACE_SECONDS:
            break
        for process in alive:
            with suppress(*OUT_OF_REACH):  # psutil checks the pid's start time
                if waited > GRACE_SECONDS:
                    process.kill()
                elif process not in seen:
                    process.terminate()
        seen |= alive
        time.sleep(0.02)
    return len(seen)


def is_running(process: psutil.Process) -> bool:
    """A zombie is not: where nothing reaps orphans, as in many containers, it stays for ever."""
    with suppress(*OUT_OF_REACH):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _mark_of(pid: int, variable: str) -> str | None:
    """Every run scans all processes twice, and /proc costs a fraction of asking psutil."""
    try:
        if sys.platform != "linux":
            return psutil.Process(pid).environ().get(variable)
        with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
            environment = os.fsdecode(file.read())
    except (psutil.Error, OSError):  # it has ended, or is another user's
        return None
    return f"\0{environment}".partition(f"\0{variable}=")[2].partition("\0")[0]


def _of_sandbox(sandbox: str) -> set[psutil.Process]:
    """With their descendants, which may have cleared their environment."""
    found: set[psutil.Process] = set()
    for process in by_mark(wanted=lambda mark: mark == sandbox).get(sandbox, ()):
        if process not in found:
            with suppress(*OUT_OF_REACH):
                found |= {process, *process.children(recursive=True)}
    return found
