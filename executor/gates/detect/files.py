"""Read a project's files for evidence of how it is built."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from executor.configuration.globs import name_matches
from executor.errors import UsageError
from storage.inputs import Limit, read_file

Table = dict[str, Any]

CI_FILES = (".github/workflows/*.y*ml", ".gitlab-ci.yml", ".circleci/config.yml", ".ci/run")
FOREIGN_FOLDERS = {"node_modules", "vendor", "target", "build", "dist", "site-packages"}
SEARCHED_CHARACTERS = 1 << 20
MANIFEST = Limit(16, "See that it is the project's manifest and nothing else.")


def read_text(path: Path) -> str:
    """Return the start of a file's text, to be searched for keywords; a missing file has none."""
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(SEARCHED_CHARACTERS)
    except OSError as error:
        raise unreadable(path, error) from error


def read_toml(path: Path) -> Table:
    return _parse(path, tomllib.loads)


def read_json(path: Path) -> Table:
    return _parse(path, json.loads)


def table(path: Path, document: Table, *keys: str) -> Table:
    """Return the table under `keys` in the document read from `path`; an absent one is empty."""
    for key in keys:
        document = document.get(key, {})
        if not isinstance(document, dict):
            raise unreadable(path, f"`{key}` should hold names and their values")
    return document


def has_lock(root: Path, name: str) -> bool:
    """Say whether a worktree will have this lock file: one that git ignores stays behind."""
    patterns = (line.strip() for line in read_text(root / ".gitignore").splitlines())
    ignored = False
    for pattern in patterns:
        if fnmatchcase(name, pattern.removeprefix("!").removeprefix("**").removeprefix("/")):
            ignored = not pattern.startswith("!")
    return (root / name).is_file() and not ignored


def ci_runs(root: Path, command: str) -> bool:
    mention = re.compile(rf"^[^#\n]*\b{re.escape(command)}(?![\w-])", re.MULTILINE)
    return any(mention.search(read_text(path)) for glob in CI_FILES for path in root.glob(glob))


def own_files(root: Path, *patterns: str) -> Iterator[Path]:
    """Yield the project's files with a matching name, leaving out what is installed or built."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and name not in FOREIGN_FOLDERS
        ]
        for name in names:
            if name_matches(name, patterns):
                yield Path(folder, name)


def _parse(path: Path, loads: Callable[[str], object]) -> Table:
    try:
        document = loads(read_file(path, MANIFEST).decode("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    except RecursionError:
        raise unreadable(path, "it is nested too deeply") from None
    if not isinstance(document, dict):
        raise unreadable(path, "it should hold an object")
    return document


def unreadable(path: Path, cause: object) -> UsageError:
    return UsageError(f"Cannot read {path}: {cause}. Repair that file, then try again.")
