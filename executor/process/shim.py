"""Runs one command, and ends its whole process tree when it exits or the lifeline is cut.

    python -I -S shim.py LIFELINE_FD PROGRAM [ARGUMENT ...]

The lifeline is a pipe whose other end the executor holds, so even `kill -9` cuts it. A byte on it
asks for the end too, and is the number of the signal to begin with. This file is a program of its
own: it imports nothing of ours, and little else, because it starts often.
The module `signal` only wraps `_signal` in enums, which would make each start a quarter slower.
"""

import _signal as signal  # type: ignore[import-not-found]
import os
import select
import sys
import time

GRACE_SECONDS = 1.5
WIND_UP_SECONDS = 3.0
PR_SET_CHILD_SUBREAPER = 36
COULD_NOT_START = 127


def main() -> int:
    lifeline, argv = int(sys.argv[1]), sys.argv[2:]
    os.set_inheritable(lifeline, False)
    adopt_orphans()
    signals = signal_pipe()
    try:
        # Python ignores the first two, and a shell the last for what it starts with `&`.
        ignored = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT)
        # Not `setsid`, which a Python built for an old glibc lacks, as conda's does.
        child = os.posix_spawnp(argv[0], argv, os.environ, setpgroup=0, setsigdef=ignored)
    except OSError as error:
        sys.stderr.write(f"{argv[0]}: {error.strerror}\n")
        return COULD_NOT_START
    statuses: dict[int, int] = {}
    while reap(statuses) and child not in statuses:
        readable, _, _ = select.select([lifeline, signals], [], [])
        if lifeline in readable and (number := os.read(lifeline, 1)):
            wind_up(child, statuses, number[0])
        if lifeline in readable or signal.SIGTERM in os.read(signals, 512):
            break
    end_tree(child, statuses)
    code = os.waitstatus_to_exitcode(statuses.get(child, signal.SIGKILL))
    return code if code >= 0 else 128 - code


def adopt_orphans() -> None:
    """On Linux, stay the ancestor of processes that double-fork or start a new session."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def signal_pipe() -> int:
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    return read_end


def reap(statuses: dict[int, int]) -> bool:
    """Collect the children that have ended, and say whether any is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]
    except ChildProcessError:
        return False
    return True


def wind_up(child: int, statuses: dict[int, int], number: int) -> None:
    """Send the stop signal and wait. Some programs give no last output on SIGTERM."""
    if number != signal.SIGTERM:
        send(child, number)
        deadline = time.monotonic() + WIND_UP_SECONDS
        while reap(statuses) and time.monotonic() < deadline:
            time.sleep(0.005)


def end_tree(child: int, statuses: dict[int, int]) -> None:
    """Send SIGTERM, then SIGKILL. Give up on what we may not kill, such as a child of sudo."""
    started = time.monotonic()
    if reap(statuses):
        send(child, signal.SIGTERM)
    while reap(statuses) and (waited := time.monotonic() - started) < 4 * GRACE_SECONDS:
        if waited > GRACE_SECONDS:
            send(child, signal.SIGKILL)
        time.sleep(0.005)


def send(child: int, number: int) -> None:
    for pid in descendants() if sys.platform == "linux" else [-child]:
        try:
            os.kill(pid, number)
        except (ProcessLookupError, PermissionError):
            continue


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):  # it has just ended
            continue
        children.setdefault(parent, []).append(int(pid))
    found = [os.getpid()]
    for ancestor in found:
        found.extend(children.pop(ancestor, ()))
    return found[1:]


if __name__ == "__main__":
    os._exit(main())  # there is nothing for Python to tidy up
