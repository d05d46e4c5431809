"""Distinguish artefacts, which were copied in or made by set-up, from files that an agent adds."""

import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

INSTALLED = {".venv", "node_modules"}
# A folder that holds one of these belongs to a tool, and nobody's work is in it.
SIGNS_OF_A_TOOL = (".git", "pyvenv.cfg", "CACHEDIR.TAG")

Stamps = dict[str, int]


def itemise(worktree: Path, path: str) -> tuple[list[str], list[str]]:
    """Return the artefacts at an untracked path, and the folders there that an agent may add to.

    A folder is listed file by file. If it were one artefact, a file that an agent put into it would
    be missing from the commit.
    """
    artefacts: list[str] = []
    folders: list[str] = []
    pending = [path.rstrip("/")]
    while pending:
        name = pending.pop()
        if _is_open_folder(os.path.join(worktree, name)):
            folders.append(name)
            pending += (f"{name}/{entry}" for entry in os.listdir(worktree / name))
        else:
            artefacts.append(name)
    return artefacts, folders


def is_within(path: str, tops: Container[str]) -> bool:
    """Whether the path is one of `tops`, or below one."""
    path = path.rstrip("/")
    while path and path not in tops:
        path = path.rpartition("/")[0]
    return bool(path)


def stamps_of(worktree: Path, paths: Iterable[str]) -> Stamps:
    """Give each path a number that changes when anything under it does. A ctime cannot be faked."""
    return {path: hash(tuple(_states(os.path.join(worktree, path)))) for path in paths}


def _is_open_folder(path: str) -> bool:
    if os.path.islink(path) or not os.path.isdir(path) or os.path.basename(path) in INSTALLED:
        return False
    return not any(os.path.lexists(os.path.join(path, sign)) for sign in SIGNS_OF_A_TOOL)


def _states(top: str) -> Iterator[tuple[int, int]]:
    walk = () if os.path.islink(top) else os.walk(top)
    below = (os.path.join(parent, name) for parent, *names in walk for it in names for name in it)
    for path in filter(os.path.lexists, (top, *below)):
        status = os.lstat(path)
        yield status.st_ino, status.st_ctime_ns
