"""Lock files, and replace them atomically: a kill leaves the old or the new, never a mix."""

import fcntl
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from storage.inputs import ISSUE_FILE, read_file
from storage.light_typing import BinaryIO
from storage.lock_wait import holders_of, wait_for

AnyPath = str | os.PathLike[str]
SENT_AT_ONCE = 2 << 20  # bytes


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
    with drafted(path, [content]) as put_in_place:
        return put_in_place()


@contextmanager
def drafted(path: AnyPath, parts: Iterable[bytes]) -> Iterator[Callable[[], os.stat_result]]:
    """Write the file's next version to disk, and yield the function that puts it in its place.

    Unless that is called, the file stays as it was.
    """
    target = os.path.realpath(path)
    draft = f"{target}.tmp"

    def put_in_place() -> os.stat_result:
        os.replace(draft, target)
        return os.fstat(file.fileno())

    try:
        with open(draft, "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), os.stat(target).st_mode)
            _write_to_disk(file, parts)
            yield put_in_place
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def _write_to_disk(file: BinaryIO, parts: Iterable[bytes]) -> None:
    sent = 0
    for part in parts:
        file.write(part)
        if sys.platform == "linux" and (waiting := file.tell() - sent) > SENT_AT_ONCE:
            # Linux then starts to write these out, so the disk works while the rest is copied.
            os.posix_fadvise(file.fileno(), sent, waiting, os.POSIX_FADV_DONTNEED)
            sent += waiting
    file.flush()
    os.fsync(file.fileno())
