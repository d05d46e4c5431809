"""Where the user's checkouts and the tracker really are, with every link followed."""

import os
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.project import Project
from executor.sandbox.record import Record


def tracker_folder(project: Project) -> Path:
    return Path(project.session.workspace.folder).resolve()


def issue_file(project: Project) -> Path:
    return Path(project.session.workspace.issue_file).resolve()


def tracker_parts(project: Project) -> list[Path]:
    """Each may be a link out of the tracker's folder."""
    workspace = project.session.workspace
    paths = (workspace.issue_file, workspace.database, workspace.logs, workspace.settings_file)
    return [Path(path).resolve() for path in paths]


def tracker_in_the_tree(project: Project) -> set[str]:
    """Its parts as git names them. Through a link or BEADS_DIR, they may lie outside `.beads/`."""
    parts = (part for part in tracker_parts(project) if part.is_relative_to(project.root))
    return {str(part.relative_to(project.root)) for part in parts}


def linked_worktrees(project: Project) -> dict[Path, Path]:
    """Each one's folder, and git's record of it. Sandboxes are among them."""
    with project.lock(Lock.WORKTREES):
        pointers = list(project.git_dir.glob("worktrees/*/gitdir"))
        links = [(file.parent, os.fsdecode(file.read_bytes()).rstrip("\n")) for file in pointers]
    return {(record / link).parent.resolve(): record for record, link in links if link}


def is_sandbox(worktree: Path) -> bool:
    """By its name, since another executor may have another root, or be half-way to making it."""
    return worktree == Record(worktree.parent.name, str(worktree.parent)).worktree
