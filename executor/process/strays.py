"""The portable net under the shim: processes that a sandbox started, known by a mark."""

from contextlib import suppress

import psutil

MARK = "VC_SANDBOX"
GRACE_SECONDS = 1.5


def marked(sandbox: str) -> list[psutil.Process]:
    """Never by name or folder: a person may have a shell, or an agent of their own, in there."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, ProcessLookupError):  # it has ended, or is another user's
            if (process := psutil.Process(pid)).environ().get(MARK) == sandbox:
                found.append(process)
    return found


def end_strays(sandbox: str) -> int:
    """Ask, then kill, and say how many there were."""
    strays = alive = marked(sandbox)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in alive:
            with suppress(psutil.NoSuchProcess):  # psutil checks the pid's start time
                end(process)
        _, alive = psutil.wait_procs(alive, timeout=GRACE_SECONDS)
    return len(strays)
