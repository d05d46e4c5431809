"""Find the real paths of the user's checkouts and of the tracker, following links."""

import os
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.project.repository import Repository
from executor.project.store import Store


def issue_file(project: Store) -> Path:
    return Path(project.session.workspace.issue_file).resolve()


def tracker_parts(project: Store) -> list[Path]:
    """Return the tracker's files and folders. Each may be a link out of its folder."""
    workspace = project.session.workspace
    paths = (workspace.issue_file, workspace.database, workspace.logs, workspace.settings_file)
    return [Path(path).resolve() for path in paths]


def tracker_in_the_tree(project: Store) -> set[str]:
    """Return the tracker's paths in the checkout. A link or BEADS_DIR can move them."""
    parts = (part for part in tracker_parts(project) if part.is_relative_to(project.root))
    return {str(part.relative_to(project.root)) for part in parts}


def linked_worktrees(project: Repository) -> dict[Path, Path]:
    """Map each linked worktree, sandboxes included, to git's record of it."""
    with project.lock(Lock.WORKTREES):
        pointers = list(project.git_dir.glob("worktrees/*/gitdir"))
        links = [(file.parent, os.fsdecode(file.read_bytes()).rstrip("\n")) for file in pointers]
    return {(record / link).parent.resolve(): record for record, link in links if link}
