"""Measure what a command's processes use. Any of them may end while we look."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from executor.process.mount_namespaces import namespace_of, unescaped
from executor.process.orphans import INACCESSIBLE

# Not the pages of mapped files, which the kernel can drop at any time.
HELD_KILOBYTES = re.compile(r"^(?:Pss_Anon|Pss_Shmem|SwapPss): +(\d+)", re.MULTILINE)
TMPFS_MOUNT = re.compile(rb"^\d+ \d+ (\d+):(\d+) \S+ (\S+) .* - tmpfs ", re.MULTILINE)


def threads(process: psutil.Process) -> int:
    with suppress(*INACCESSIBLE):
        return int(process.num_threads())
    return 0


def resident_bytes(process: psutil.Process) -> int:
    """Return a quick upper bound, in which each process counts all of the pages that it shares."""
    with suppress(*INACCESSIBLE):
        return int(process.memory_info().rss)
    return 0


def held_bytes(process: psutil.Process) -> int:
    """Return its share of memory, where the system tells. This walks all of its pages."""
    with suppress(OSError):
        if found := HELD_KILOBYTES.findall(Path(f"/proc/{process.pid}/smaps_rollup").read_text()):
            return sum(map(int, found)) * 1024
    return resident_bytes(process)


def tmpfs_bytes(processes: Sequence[psutil.Process]) -> int:
    """Return the size of the files in folders that only they have, and that are kept in memory."""
    views = {namespace_of(process.pid): process.pid for process in processes}
    views.pop(namespace_of(os.getpid()), None)
    ours = {device for device, _ in _tmpfs_mounts(os.getpid())} if views else set()
    used = {}
    for device, folder in (mount for pid in views.values() for mount in _tmpfs_mounts(pid)):
        with suppress(OSError):
            if device not in ours and os.lstat(folder).st_dev == device:  # else it is covered
                disk = os.statvfs(folder)
                used[device] = (disk.f_blocks - disk.f_bfree) * disk.f_frsize
    return sum(used.values())


def _tmpfs_mounts(pid: int) -> list[tuple[int, bytes]]:
    """Return the device of each, and a path by which we can reach it."""
    with suppress(OSError):
        return [
            (os.makedev(int(major), int(minor)), b"/proc/%d/root%b" % (pid, unescaped(folder)))
            for major, minor, folder in TMPFS_MOUNT.findall(
                Path(f"/proc/{pid}/mountinfo").read_bytes()
            )
        ]
    return []
