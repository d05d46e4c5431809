"""Give a command the private parts of `.git` without a mount, by pointing its worktree at them.

`GIT_DIR` would do that too, but would also capture the repositories that a test makes.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.sandbox.private_git import SUBMODULES, private_git
from executor.sandbox.record import Record
from executor.sandbox.worktree import Worktree


@contextmanager
def redirected_git(git_dir: Path, record: Record, worktree: Worktree) -> Iterator[None]:
    """Complete the private copies to a repository, with links to the real one for the rest."""
    private_git(git_dir, worktree)
    view = record.private_git_dir.parent
    (view / "real").rmdir()
    (view / "real").symlink_to(git_dir)
    for name in {*os.listdir(git_dir)} - {"worktrees", *os.listdir(view)}:
        (view / name).symlink_to(git_dir / name)
    own = view / "worktrees" / record.worktree_name  # our settings for git go by this name
    if record.private_git_dir.is_dir():
        own.parent.mkdir()
        record.private_git_dir.rename(own)
        record.private_git_dir.symlink_to(own)
        (own / SUBMODULES).symlink_to(worktree.git_dir / SUBMODULES)
    _repoint(worktree, worktree.git_dir, own)
    try:
        yield
    finally:
        _repoint(worktree, own, worktree.git_dir)


def _repoint(worktree: Worktree, old: Path, new: Path) -> None:
    """Leave a `.git` that a command has replaced: the next checkout mends it."""
    file = worktree.path / ".git"
    is_plain = worktree.exists and os.path.isfile(file) and not file.is_symlink()
    if is_plain and os.access(file, os.R_OK | os.W_OK) and file.read_bytes() == _pointer(old):
        file.write_bytes(_pointer(new))


def _pointer(git_dir: Path) -> bytes:
    return os.fsencode(f"gitdir: {git_dir}\n")
