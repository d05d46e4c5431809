"""Check for free disk space, and kill a command whose files fill the disk or pass its limit."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from executor.concurrency.cancel import CancelToken, LinkedCancelToken
from executor.configuration.settings import MEGABYTE, Settings
from executor.process.running import Exit
from executor.sandbox.record import Record

RUNAWAY = "It was ended for filling the disk with {what} ({megabytes:.0f} MB), now removed."
OVER_LIMIT = " To allow more than {limit} MB, set `max_disk_mb` under [sandbox]."


def room_needed(settings: Settings, folder: Path) -> int:
    """Return the number of free bytes below which the folder's disk counts as full."""
    if settings.min_free_mb is not None:
        return settings.min_free_mb * MEGABYTE
    return min(500 * MEGABYTE, shutil.disk_usage(folder).total // 20)


def is_full(settings: Settings, folder: Path) -> bool:
    return shutil.disk_usage(folder).free <= room_needed(settings, folder)


def remove_large_files(settings: Settings, folder: Path) -> None:
    for file in () if folder.is_symlink() else _files_in(folder):
        if file.lstat().st_size > settings.guard.max_file_mb * MEGABYTE:
            file.unlink()


def _files_in(folder: str | Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


class DiskWatch:
    """Kills a command that fills the disk, if its files took half of the space free at its start.

    Only a single file counts, or an agent's new files together. A build that needs more space than
    there is remains a fault of the environment. Towards `limit_mb`, all of the files that it wrote
    in its sandbox count.
    """

    def __init__(
        self,
        settings: Settings,
        record: Record,
        new_files: Callable[[], list[Path]],
        limit_mb: int = 0,
    ) -> None:
        self._settings, self._record, self._new_files = settings, record, new_files
        self._room = {it.parent: shutil.disk_usage(it.parent).free for it in record.own_folders}
        self._room_last_time = dict(self._room)
        self._started = time.time() - 1  # a file's clock is coarser than ours
        self._runaways: dict[Path, int] = {}
        self._limit = limit_mb * MEGABYTE
        self._look_below = {disk: room - self._limit for disk, room in self._room.items()}
        self._cure = ""

    def run(self, command: Callable[[CancelToken], Exit], stop: CancelToken, log: Path) -> Exit:
        """Run the command. One that is ended for its files counts as having exited with 1."""
        try:
            ended = command(LinkedCancelToken(stop, self._has_run_away))
        except OSError:  # such as from writing its log
            if not self._has_run_away():
                raise
            ended = Exit(1, None, time.time() - self._started, 0)
        if not self._has_run_away():
            return ended
        why = self._remove_runaways()
        with log.open("a") as file:
            file.write(f"\n{why}\n")
        return replace(ended, status=1, cut=None, runaway=why)

    def _has_run_away(self) -> bool:
        for disk, room in self._room.items():
            free = shutil.disk_usage(disk).free
            # Looking costs a walk over the sandbox, so it waits until the room has halved.
            if free < self._room_last_time[disk] / 2 and is_full(self._settings, disk):
                self._room_last_time[disk] = free
                self._runaways |= self._find_runaways(room)
            if self._limit and not self._runaways and free < self._look_below[disk]:
                self._look_below[disk] = free - self._limit // 10  # it may be another's doing
                self._check_limit()
        return bool(self._runaways)

    def _check_limit(self) -> None:
        """Past the limit, give up the largest files until half is left. That spares its edits."""
        written = self._written_files()
        if (left := sum(written.values())) <= self._limit:
            return
        self._cure = OVER_LIMIT.format(limit=self._limit // MEGABYTE)
        for file in sorted(written, key=written.__getitem__, reverse=True):
            if left > self._limit / 2:
                self._runaways[file] = written[file]
                left -= written[file]

    def _find_runaways(self, room: int) -> dict[Path, int]:
        least = max(room / 2, self._settings.guard.max_file_mb * MEGABYTE)
        written = self._written_files()
        if single := {file: size for file, size in written.items() if size > least}:
            return single
        new = self._new_files() if self._record.editing else []
        together = {file: written[file] for file in new if file in written}
        return together if sum(together.values()) > least else {}

    def _written_files(self) -> dict[Path, int]:
        written = {}
        for file in chain.from_iterable(map(_files_in, self._record.own_folders)):
            with suppress(FileNotFoundError):  # the command is still at work
                if (status := file.lstat()).st_ctime >= self._started:
                    written[file] = status.st_size
        return written

    def _remove_runaways(self) -> str:
        inside = f"{self._record.worktree}/"
        first, *others = (str(it).removeprefix(inside) for it in self._runaways)
        for file in self._runaways:
            file.unlink(missing_ok=True)
        what = f"{first} and {len(others)} more files" if others else first
        megabytes = sum(self._runaways.values()) / MEGABYTE
        return RUNAWAY.format(what=what, megabytes=megabytes) + self._cure
