"""The parts of the repository that a confined command may write to: copies, and empty stores.

We read an agent's files and never its commits, so all this lasts for one command. The worktree's
record is among it, since a HEAD at a private commit would break the user's `git gc` and `fetch`.
"""

import os
import shutil
from pathlib import Path

from executor.sandbox.removal import remove
from executor.sandbox.worktree import Worktree

Mount = tuple[str, Path, Path]  # bwrap's option, what is mounted, and where
SUBMODULES = "modules"


def private_git(git_dir: Path, worktree: Worktree) -> list[Mount]:
    """Make them anew, and say how to mount them over the real ones."""
    private, git_dir = worktree.path.parent / "git", git_dir.resolve()
    remove(private)
    real = private / "real"
    real.mkdir(parents=True)
    mounts = [("--ro-bind", git_dir, real), *_stores(git_dir, private, real)]
    if worktree.git_dir.is_dir():
        mounts += _record(worktree.git_dir.resolve(), private / "record")
    return mounts


def _stores(git_dir: Path, private: Path, real: Path) -> list[Mount]:
    """Git and LFS both look in the alternate for what the store lacks."""
    (private / "objects/info").mkdir(parents=True)
    (private / "objects/info/alternates").write_bytes(os.fsencode(f"{real / 'objects'}\n"))
    (private / "lfs").mkdir()
    stores = [name for name in ("objects", "lfs") if (git_dir / name).is_dir()]
    return [("--bind", private / name, (git_dir / name).resolve()) for name in stores]


def _record(record: Path, copy: Path) -> list[Mount]:
    """Submodules that set-up clones belong to this worktree alone, and must outlast the command."""
    shutil.copytree(record, copy, symlinks=True, ignore=shutil.ignore_patterns(SUBMODULES))
    (modules := record / SUBMODULES).mkdir(exist_ok=True)
    return [("--bind", copy, record), ("--bind", modules, modules)]
