"""Tell processes apart by their mounts, such as those that bubblewrap made for a sandbox."""

import os
from contextlib import suppress

import psutil


def confined_to(folder: str) -> list[psutil.Process]:
    """Return the processes that have a writable mount at the folder, unless we have one too.

    A process can clear its environment, but it stays in its mount namespace.
    """
    ours = namespace_of(os.getpid())
    if not ours or _has_writable_mount(os.getpid(), folder):
        return []
    found, unrelated = [], {ours, None}
    for pid in psutil.pids():
        if (namespace := namespace_of(pid)) not in unrelated:
            with suppress(psutil.Error, OSError):  # it has just ended
                process = psutil.Process(pid)  # first, since psutil notices a pid used again
                if _has_writable_mount(pid, folder):
                    found.append(process)
                else:
                    unrelated.add(namespace)
    return found


def namespace_of(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/ns/mnt")
    except OSError:  # it has ended or is another user's, or this is not Linux
        return None


def unescaped(path: bytes) -> bytes:
    """Decode a path of the mount table, where a space is written as \\040."""
    return path.decode("unicode_escape").encode("latin-1")


def _has_writable_mount(pid: int, folder: str) -> bool:
    """Other sandboxes may have the folder mounted too, but read-only."""
    place = os.fsencode(folder)
    with open(f"/proc/{pid}/mountinfo", "rb") as table:  # id parent device root place options ...
        mounts = (line.split(b" ") for line in table)
        return any(unescaped(it[4]) == place and it[5].startswith(b"rw") for it in mounts)
