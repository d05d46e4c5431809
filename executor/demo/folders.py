"""Create the folder for a demo, and remove old ones."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from executor.errors import UsageError
from executor.landing.message import ANY_LANDING
from executor.sandbox.removal import remove
from storage.files import locked, try_lock
from storage.git import Git
from storage.workspace import FOLDER, enclosing_checkout

KEPT = 3
MARK = ".git/vc-demo"  # says that we made the folder, and is locked while its demo runs


@contextmanager
def demo_folder(chosen: Path | None) -> Iterator[Path]:
    """Yield an empty folder outside every repository, locked while the demo runs."""
    folder = _make_chosen(chosen.expanduser().resolve()) if chosen else _make_our_own()
    (folder / MARK).parent.mkdir()
    with locked(folder / MARK):
        yield folder


def _make_chosen(folder: Path) -> Path:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Give --dir a new one.")
    if checkout := enclosing_checkout(str(folder)):
        raise UsageError(f"{folder} is inside the repository {checkout}. Give --dir one outside.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _make_our_own() -> Path:
    home = platformdirs.user_state_path("vc-demo").resolve()
    if enclosing_checkout(str(home)):  # some people keep their whole home in git
        return Path(tempfile.mkdtemp(prefix="vc-demo-")).resolve()
    home.mkdir(parents=True, exist_ok=True)
    with locked(home / ".lock"):
        numbers = sorted(int(entry.name) for entry in home.iterdir() if entry.name.isdecimal())
        for number in numbers[: -(KEPT - 1)]:
            _remove_if_ours(home / str(number))
        folder = home / str(max(numbers, default=0) + 1)
        folder.mkdir()
    return folder


def _remove_if_ours(folder: Path) -> None:
    if not folder.is_symlink() and (folder / MARK).is_file() and (idle := try_lock(folder / MARK)):
        with idle:
            if _is_untouched(Git(folder)):
                remove(folder)


def _is_untouched(git: Git) -> bool:
    """Whether nobody has edited, stashed or committed in the demo. If so, it may be removed."""
    edits = git.attempt("status", "--porcelain", "-unormal", "--", f":!{FOLDER}")
    by_hand = ("--branches", "--glob=refs/stas[h]", "HEAD", "--invert-grep", ANY_LANDING)
    commits = git.attempt("rev-list", "--min-parents=1", *by_hand)
    return all(asked.status == 0 and not asked.output for asked in (edits, commits))
