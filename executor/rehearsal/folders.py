"""The folders that a rehearsal's repositories live in, each for as long as it is used."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from executor.process.orphans import by_mark, kill_orphans
from executor.project.repository import Repository
from executor.sandbox.lifecycle import own_sandbox_root, sandbox_root
from executor.sandbox.removal import remove
from storage.files import locked, try_lock

LOCK = "in-use.lock"


def home_of_rehearsals(user: Repository) -> Path:
    """Return the folder of all such folders. Inside the checkout, `..` would lead to the answer."""
    chosen = user.settings.sandbox.root and sandbox_root(user)
    is_usable = chosen and not chosen.is_relative_to(user.root)
    return (chosen if chosen and is_usable else own_sandbox_root(user).parent) / "vc-rehearsals"


@contextmanager
def scratch_folder(user: Repository) -> Iterator[Path]:
    """Yield a new folder and remove it afterwards, with any that a killed rehearsal left."""
    home = home_of_rehearsals(user)
    folder = _make_in(home)
    try:
        with locked(folder / f"{LOCK}.new"):
            (folder / f"{LOCK}.new").rename(folder / LOCK)  # so that it is never seen unlocked
            _remove_abandoned(home)
            yield folder
    finally:
        _remove_abandoned(home)
        with suppress(OSError):  # another rehearsal is under way
            home.rmdir()


def _make_in(home: Path) -> Path:
    while True:
        home.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # the last rehearsal to end takes `home` with it
            return Path(tempfile.mkdtemp(prefix="case-", dir=home))


def _remove_abandoned(home: Path) -> None:
    for lock in home.glob(f"*/{LOCK}"):
        if unused := try_lock(lock):
            with unused:
                _remove(lock.parent)


def _remove(folder: Path) -> None:
    for sandbox in by_mark(wanted=lambda mark: Path(mark).is_relative_to(folder)):
        kill_orphans(sandbox)
    for entry in {*folder.iterdir()} - {folder / LOCK}:  # the lock last, in case we are killed
        remove(entry)
    remove(folder)
