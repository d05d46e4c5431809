"""Give a confined command private, writable copies of the parts of `.git` that it needs.

We read an agent's files and never its commits, so all this lasts for one command. The worktree's
record is among it, since a HEAD at a private commit would break the user's `git gc` and `fetch`.
"""

import os
import shutil
from pathlib import Path

from executor.sandbox.git_logins import config_without_logins
from executor.sandbox.removal import remove
from executor.sandbox.worktree import Worktree

Mount = tuple[str, Path, Path]  # bwrap's option, what is mounted, and where
SUBMODULES = "modules"
STORES = ("objects", "lfs")


def private_git(git_dir: Path, worktree: Worktree) -> list[Mount]:
    """Recreate the copies, and return the mounts that put them over the real ones."""
    private, git_dir = worktree.path.parent / "git", git_dir.resolve()
    remove(private)
    real = private / "real"
    for folder in (real, private / "objects/info", private / "lfs"):
        folder.mkdir(parents=True)
    # The object and LFS stores start empty. Both read what they lack from the alternate.
    (private / "objects/info/alternates").write_bytes(os.fsencode(f"{real / 'objects'}\n"))
    stores = [name for name in STORES if (git_dir / name).is_dir()]
    mounts = [("--ro-bind", git_dir, real)]
    mounts += [("--bind", private / name, (git_dir / name).resolve()) for name in stores]
    if worktree.git_dir.is_dir():
        mounts += _record(worktree.git_dir.resolve(), private / "record")
    return mounts


def private_config(git_dir: Path, worktree: Worktree) -> list[Mount]:
    """Return the mounts that hide the logins in git's settings. They follow `private_git`'s."""
    if (config := config_without_logins(git_dir)) is None:
        return []
    private = worktree.path.parent / "git"
    (copy := private / "config").write_bytes(config)
    return [("--ro-bind", copy, it / "config") for it in (git_dir.resolve(), private / "real")]


def with_own_stash(git_dir: Path, view: Path) -> None:
    """Make `view` a repository of links to the real one, but with an empty stash of its own."""
    remove(view)
    (view / "refs").mkdir(parents=True)
    for name in {*os.listdir(git_dir)} - {"refs", "logs", "packed-refs"}:
        (view / name).symlink_to(git_dir / name)
    for name in {*os.listdir(git_dir / "refs")} - {"stash"}:
        (view / "refs" / name).symlink_to(git_dir / "refs" / name)
    if (git_dir / "packed-refs").exists():  # dropping a stash locks it, and git would follow a link
        shutil.copyfile(git_dir / "packed-refs", view / "packed-refs")


def _record(record: Path, copy: Path) -> list[Mount]:
    """Copy the worktree's record, except its submodules, which must outlast the command."""
    shutil.copytree(record, copy, symlinks=True, ignore=shutil.ignore_patterns(SUBMODULES))
    (modules := record / SUBMODULES).mkdir(exist_ok=True)
    return [("--bind", copy, record), ("--bind", modules, modules)]
