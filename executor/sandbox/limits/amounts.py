"""How much one command may use: what the settings say, or else a default if they say `strict`."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from executor.configuration.settings import MEGABYTE, Settings
from executor.sandbox.record import Record

PROCESSES = 4096
# In a container, its own limit: under cgroup v2, and under v1.
CONTAINER_MEMORY = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Limits:
    """Zero means no limit."""

    memory_mb: int = 0
    processes: int = 0  # each thread counts, as it does for the kernel
    disk_mb: int = 0


def limits_for(settings: Settings, record: Record) -> Limits:
    """Return the limits of a command that starts now in that sandbox."""
    given = settings.sandbox
    usual = _defaults(Path(record.folder).parent) if settings.confine == "strict" else Limits()
    return Limits(
        usual.memory_mb if given.max_memory_mb is None else given.max_memory_mb,
        usual.processes if given.max_processes is None else given.max_processes,
        usual.disk_mb if given.max_disk_mb is None else given.max_disk_mb,
    )


def _defaults(folder: Path) -> Limits:
    """Leave room for any build that the machine can hold, and some for everything else."""
    memory, free = _machine_memory() // MEGABYTE, shutil.disk_usage(folder).free // MEGABYTE
    # On a disk that is nearly full, a build that needs the rest is not at fault.
    return Limits(memory * 3 // 4, PROCESSES, max(free // 2, 10_000))


def _machine_memory() -> int:
    amounts = [int(psutil.virtual_memory().total)]
    for file in CONTAINER_MEMORY:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            amounts.append(int(Path(file).read_text()))
    return min(amounts)
