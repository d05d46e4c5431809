"""Lock files, and replace them atomically: a kill leaves the old or the new, never a mix."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from storage.inputs import ISSUE_FILE, read_file
from storage.light_typing import BinaryIO
from storage.lock_wait import holders_of, wait_for

AnyPath = str | os.PathLike[str]


@contextmanager
def locked(path: AnyPath) -> Iterator[None]:
    """Hold an exclusive lock, which the system frees when its holder dies. See `wait_for`."""
    what = f"the lock {os.fspath(path)}"
    with wait_for(what, lambda: try_lock(path), lambda: holders_of([path])):
        yield


def try_lock(path: AnyPath) -> BinaryIO | None:
    """Take the lock if it is free. Closing the returned file gives it back."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = open(path, "ab")  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_locked(path: AnyPath) -> bool:
    try:
        with suppress(FileNotFoundError), open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def content_of(path: AnyPath) -> bytes:
    """Return the file's bytes. A missing file counts as empty."""
    try:
        return read_file(path, ISSUE_FILE)
    except FileNotFoundError:
        return b""


def replace_atomically(path: AnyPath, content: bytes) -> os.stat_result:
    """Replace the file, keeping its mode and any link to it. One writer at a time."""
    target = os.path.realpath(path)
    draft = f"{target}.tmp"
    try:
        with open(draft, "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), os.stat(target).st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            os.replace(draft, target)
            return os.fstat(file.fileno())
    except OSError as error:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
