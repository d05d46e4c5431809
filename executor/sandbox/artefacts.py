"""Telling what was copied in or made by set-up from what an agent adds beside it."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

INSTALLED = {".venv", "node_modules"}
MOST_NAMED_SINGLY = 100


def itemise(worktree: Path, path: str) -> tuple[list[str], list[str]]:
    """The artefacts at an untracked path, and the folders there that remain open to an agent.

    A small folder is named file by file. Were it an artefact whole, a file that an agent put
    into it would be there for the gates and missing from the commit.
    """
    top = worktree / path
    if not path.endswith("/") or top.name in INSTALLED:
        return [path], []
    below = list(islice(_everything_below(top), MOST_NAMED_SINGLY + 1))
    if len(below) > MOST_NAMED_SINGLY or any(it.name in (".git", *INSTALLED) for it in below):
        return [path], []
    files: list[str] = []
    folders = [path]
    for entry in below:
        is_folder = entry.is_dir() and not entry.is_symlink()
        (folders if is_folder else files).append(str(entry.relative_to(worktree)))
    return files, folders


def _everything_below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *files))
