"""Choose a sandbox's `TMPDIR`. It must be short: a Unix socket's whole path may have 103 bytes.

A short link to a folder of the sandbox would not do, since pytest and others resolve it.
"""

import os
import stat
import tempfile
from pathlib import Path

from executor.errors import ExecutorError
from executor.project.repository import Repository
from executor.sandbox.record import Record
from storage.tracker.ids import random_digits

LONGEST_USERS_OWN = 20  # macOS's has about 50 bytes


def new_temp_folder(project: Repository) -> str:
    """Return an unused path, or "" if there is no private place for one outside the checkout."""
    root = temp_root()
    is_usable = not root.is_relative_to(project.root) and _claim(root)
    return str(root / random_digits(6)) if is_usable else ""


def make_temp_folder(record: Record) -> None:
    """Make it, or make it again. After a reboot, anyone may have taken the name above it."""
    if record.temp and not _claim(root := record.scratch.parent):
        raise ExecutorError(f"{root} is a link or is not yours, so vc cannot use it. Remove it.")
    record.scratch.mkdir(mode=0o700, parents=True)


def temp_root() -> Path:
    """Return the folder that holds the `TMPDIR` of each of this user's sandboxes."""
    own = os.path.realpath(tempfile.gettempdir())
    is_short = len(os.fsencode(own)) <= LONGEST_USERS_OWN
    return Path(own if is_short else "/tmp").resolve() / f"vc-{os.getuid()}"


def _claim(root: Path) -> bool:
    """Make the folder if need be, and return whether it is a real one of our own."""
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    found = root.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and os.access(root, os.W_OK)
