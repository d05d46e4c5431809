"""Fingerprint the user's files, index, stash, branches, hooks and config, to detect changes."""

import hashlib
import os
from pathlib import Path

from executor.project.repository import Repository
from storage.workspace import FOLDER

Snapshot = dict[str, str]
GIT_FILES = ("index", "config", "HEAD", "logs/refs/stash", "hooks/*")


def take_snapshot(project: Repository) -> Snapshot:
    listed = project.git.entries("ls-files", "--cached", "--others")
    files = [project.root / path for path in listed if Path(path).parts[0] != FOLDER]
    files += [file for pattern in GIT_FILES for file in project.git_dir.glob(pattern)]
    snapshot = {os.path.relpath(file, project.root): _fingerprint(file) for file in files}
    return snapshot | project.users_refs()


def changes_since(project: Repository, before: Snapshot) -> list[str]:
    return sorted({name for name, _ in before.items() ^ take_snapshot(project).items()})


def _fingerprint(file: Path) -> str:
    if file.is_symlink():
        return f"link to {file.readlink()}"
    if not file.is_file():
        return "no file"
    with file.open("rb") as content:
        return f"{file.stat().st_mode:o} {hashlib.file_digest(content, 'sha256').hexdigest()}"
