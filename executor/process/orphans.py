"""Find and kill a sandbox's processes, in case the shim missed any."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import psutil

from executor.process.mount_namespaces import confined_to
from storage import sandbox_marker

MARK = sandbox_marker.VARIABLE
GRACE_SECONDS = 1.5
INACCESSIBLE = (psutil.Error, ProcessLookupError)  # it has ended, or is another user's


def by_mark(
    variable: str = MARK, wanted: Callable[[str], bool] = bool
) -> dict[str, list[psutil.Process]]:
    """Group processes by the variable's value. Names and folders could match the user's own."""
    pids = defaultdict(list)
    for pid in psutil.pids():
        if mark := _mark_of(pid, variable):
            pids[mark].append(pid)
    found = defaultdict(list)
    for mark in filter(wanted, pids):
        for pid in pids[mark]:
            with suppress(*INACCESSIBLE):  # by now the pid may be another's
                if (process := psutil.Process(pid)).environ().get(variable) == mark:
                    found[mark].append(process)
    return found


def kill_orphans(sandbox: str) -> int:
    """Terminate the sandbox's processes, kill those that remain, and return their number."""
    seen: set[psutil.Process] = set()
    started = time.monotonic()
    while alive := set(filter(is_running, seen | _of_sandbox(sandbox))):
        if (waited := time.monotonic() - started) > 4 * GRACE_SECONDS:
            break
        for process in alive:
            with suppress(*INACCESSIBLE):  # psutil checks the pid's start time
                if waited > GRACE_SECONDS:
                    process.kill()
                elif process not in seen:
                    process.terminate()
        seen |= alive
        time.sleep(0.02)
    return len(seen)


def is_running(process: psutil.Process) -> bool:
    """Whether it is alive. A zombie is not: in many containers nothing ever reaps it."""
    with suppress(*INACCESSIBLE):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _mark_of(pid: int, variable: str) -> str | None:
    """Read a process's variable. Each run scans all processes twice, and /proc beats psutil."""
    try:
        if sys.platform != "linux":
            return psutil.Process(pid).environ().get(variable)
        with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
            environment = os.fsdecode(file.read())
    except (psutil.Error, OSError):  # it has ended, or is another user's
        return None
    return f"\0{environment}".partition(f"\0{variable}=")[2].partition("\0")[0]


def _of_sandbox(sandbox: str) -> set[psutil.Process]:
    """Return its marked processes, and those that lost the mark: descendants and the confined."""
    found: set[psutil.Process] = set()
    for process in by_mark(wanted=lambda mark: mark == sandbox).get(sandbox, ()):
        if process not in found:
            with suppress(*INACCESSIBLE):
                found |= {process, *process.children(recursive=True)}
    return found.union(confined_to(sandbox))
