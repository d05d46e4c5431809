"""Find the processes that bubblewrap confined to a sandbox, by the mount that it made for them."""

import os
import re
from contextlib import suppress

import psutil


def confined_to(folder: str) -> list[psutil.Process]:
    """Return the processes that have a writable mount at the folder, unless we have one too.

    A process can clear its environment, but it stays in its mount namespace.
    """
    ours = _namespace_of(os.getpid())
    if not ours or _has_writable_mount(os.getpid(), folder):
        return []
    found, unrelated = [], {ours, None}
    for pid in psutil.pids():
        if (namespace := _namespace_of(pid)) not in unrelated:
            with suppress(psutil.Error, OSError):  # it has just ended
                process = psutil.Process(pid)  # first, since psutil notices a pid used again
                if _has_writable_mount(pid, folder):
                    found.append(process)
                else:
                    unrelated.add(namespace)
    return found


def _namespace_of(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/ns/mnt")
    except OSError:  # it has ended or is another user's, or this is not Linux
        return None


def _has_writable_mount(pid: int, folder: str) -> bool:
    """Other sandboxes may have the folder mounted too, but read-only."""
    escaped = re.sub(rb"[ \t\n\\]", lambda it: b"\\%03o" % ord(it[0]), os.fsencode(folder))
    with open(f"/proc/{pid}/mountinfo", "rb") as table:  # id parent device root place options ...
        mounts = (line.split(b" ") for line in table)
        return any(it[4] == escaped and it[5].startswith(b"rw") for it in mounts)
