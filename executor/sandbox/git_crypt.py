"""Let git-crypt work in a sandbox, and keep what it encrypts from being stored in clear text."""

import os
from collections.abc import Collection
from filecmp import cmp
from pathlib import Path

from executor.configuration.globs import matches
from executor.project.repository import Repository
from storage.git import Git

NAME = "git-crypt"  # of its folder in `.git`, and of its filters, which may end in a key's name


def share_keys(common_git_dir: Path, git_dir: Path) -> None:
    """Link the keys into a worktree's own git folder, where git-crypt looks for them."""
    keys = common_git_dir / NAME
    if keys.is_dir() and not os.path.lexists(git_dir / NAME):
        (git_dir / NAME).symlink_to(os.path.relpath(keys, git_dir))


def is_locked(git: Git) -> bool:
    is_used = git.entries("ls-files", "--", f":(attr:filter={NAME})")
    return bool(is_used) and not git.setting(f"filter.{NAME}.clean")


def exposed(project: Repository, git: Git, present: list[str], gone: list[str]) -> dict[str, str]:
    """Return why each of a change's files would be stored in clear text, though it is secret."""
    filters = _filters(git, present)
    locked = {name for name in {*filters.values()} if not git.setting(f"filter.{name}.clean")}
    found = {
        path: "is for git-crypt to encrypt, and this repository is locked"
        for path, name in filters.items()
        if name in locked
    }
    if (project.git_dir / NAME).is_dir():
        clear = [path for path in present if path not in filters]
        for path in _filters(project.git, clear):
            found[path] = "must stay encrypted, so keep its git-crypt line in .gitattributes"
        for old in _filters(project.git, gone):
            for path in _moved_from(project, git, old, clear):
                found[path] = f"was {old}, and must stay encrypted: add it to .gitattributes"
    allowed = project.settings.guard.allow
    return {path: why for path, why in found.items() if not matches(path, allowed)}


def _filters(git: Git, paths: Collection[str]) -> dict[str, str]:
    """Return the git-crypt filter of each path that has one."""
    if not paths:
        return {}
    return {path: name for path, name in git.filters(paths).items() if name.startswith(NAME)}


def _moved_from(project: Repository, git: Git, old: str, paths: list[str]) -> list[str]:
    """Return the files that have what the checkout has at `old`."""
    original = project.root / old
    files = {path: Path(git.folder, path) for path in paths if original.is_file()}
    return [it for it, file in files.items() if file.is_file() and cmp(original, file)]
