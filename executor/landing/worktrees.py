"""Find where the user has a branch checked out."""

import os
from pathlib import Path

from storage.git import Git
from storage.workspace import common_git_dir, git_dir, main_checkout


def checkout_of(git: Git, ref: str) -> str | None:
    """Return the folder in which this branch is checked out or being rebased, if any."""
    folder = ""
    for line in git("worktree", "list", "--porcelain", "-z").split("\0"):
        if line.startswith("worktree "):
            folder = _with_the_files(git, line.removeprefix("worktree "))
        elif line == f"branch {ref}" or (line == "detached" and ref in _rebasing(folder)):
            return folder
    return None


def _with_the_files(git: Git, listed: str) -> str:
    """Git lists a main checkout by its git directory, even if that is kept apart from the files."""
    is_main = listed == os.path.realpath(common_git_dir(git.folder)).removesuffix("/.git")
    return os.path.realpath(main_checkout(git.folder)) if is_main else listed


def _rebasing(folder: str) -> list[str]:
    try:
        names = Path(git_dir(folder)).glob("rebase-*/head-name")
        return [name.read_text(errors="surrogateescape").strip() for name in names]
    except FileNotFoundError:  # a sandbox that is being reset or removed, or a rebase just ended
        return []
