"""Choose a sandbox's `TMPDIR`. It must be short: a Unix socket's whole path may have 103 bytes.

A short link to a folder of the sandbox would not do, since pytest and others resolve it.
"""

import os
import stat
import tempfile
from pathlib import Path

from executor.project.repository import Repository
from storage.tracker.ids import random_digits

LONGEST_USERS_OWN = 20  # macOS's has about 50 bytes


def new_temp_folder(project: Repository) -> str:
    """Return an unused path, or "" if there is no private place for one outside the checkout."""
    root = temp_root()
    if root.is_relative_to(project.root):
        return ""
    try:
        root.mkdir(mode=0o700, exist_ok=True)
    except OSError:
        return ""
    found = root.lstat()
    is_ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid()
    return str(root / random_digits(6)) if is_ours and os.access(root, os.W_OK) else ""


def temp_root() -> Path:
    """Return the folder that holds the `TMPDIR` of each of this user's sandboxes."""
    own = os.path.realpath(tempfile.gettempdir())
    is_short = len(os.fsencode(own)) <= LONGEST_USERS_OWN
    return Path(own if is_short else "/tmp").resolve() / f"vc-{os.getuid()}"
