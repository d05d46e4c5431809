"""Spare git from reading a fresh checkout again, without letting it miss an edit.

Git compares times in whole seconds. An edit in the second of the checkout could thus pass unseen,
so each command reads every file of that second. The file system's finer times show when there is
no such edit.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from storage.git import Git

NANOSECONDS = 10**9
SMALL_INDEX_BYTES = 32_000  # some 400 files, which git reads as fast as we could look at them
LONGEST_TICK_MS = 20


def date_after_the_files(index: Path) -> None:
    """Make a new index later than the files just written, which may share a tick of the clock."""
    if (written := index.stat()).st_size <= SMALL_INDEX_BYTES:
        return
    for _ in range(LONGEST_TICK_MS):
        os.utime(index)
        if index.stat().st_mtime_ns > written.st_mtime_ns:
            return
        time.sleep(0.001)


@contextmanager
def without_rereading(git: Git) -> Iterator[None]:
    """Have git go by the files' times alone, if they show every edit. No command may be running."""
    index = Path(git.env["GIT_INDEX_FILE"])
    written = index.stat() if index.exists() else None
    if not written or written.st_size <= SMALL_INDEX_BYTES or _may_hide_an_edit(git, written):
        yield
        return
    os.utime(index, (0, 0))  # to git, no file is as new as an index without a date
    try:
        yield
    finally:
        if not index.stat().st_mtime_ns:  # git has not written another
            os.utime(index, ns=(written.st_atime_ns, written.st_mtime_ns))


def _may_hide_an_edit(git: Git, index: os.stat_result) -> bool:
    """Whether a tracked file was touched after the index was written, but in the same second."""
    if os.stat(git.folder).st_dev != index.st_dev:  # its clock may be coarser
        return True
    start = index.st_mtime_ns
    end = (start // NANOSECONDS + 1) * NANOSECONDS
    folder = os.open(git.folder, os.O_RDONLY)
    try:
        for path in git.entries("ls-files"):
            try:
                file = os.lstat(path, dir_fd=folder)
            except OSError:  # it is gone or out of reach, which git sees without reading it
                continue
            if start <= file.st_ctime_ns < end or start <= file.st_mtime_ns < end:
                return True
    finally:
        os.close(folder)
    return False
