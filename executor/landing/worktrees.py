"""Find where the user has a branch checked out."""

from pathlib import Path

from storage.git import Git
from storage.workspace import git_dir


def checkout_of(git: Git, ref: str) -> str | None:
    """Return the folder in which this branch is checked out or being rebased, if any."""
    folder = ""
    for line in git("worktree", "list", "--porcelain", "-z").split("\0"):
        if line.startswith("worktree "):
            folder = line.removeprefix("worktree ")
        elif line == f"branch {ref}" or (line == "detached" and ref in _rebasing(folder)):
            return folder
    return None


def _rebasing(folder: str) -> list[str]:
    try:
        names = Path(git_dir(folder)).glob("rebase-*/head-name")
        return [name.read_text(errors="surrogateescape").strip() for name in names]
    except FileNotFoundError:  # a sandbox that is being reset or removed, or a rebase just ended
        return []
