"""Import the issues of a worktree that had a tracker of its own."""

import os

from storage.database import Connection
from storage.files import content_of
from storage.jsonl import export
from storage.jsonl.importer import import_lines
from storage.jsonl.in_git import COMMITTED, version_in_git
from storage.workspace import Workspace


def import_worktree_tracker(
    db: Connection, home: Workspace, orphan: Connection, there: Workspace
) -> None:
    """Import as if the tracker's checkout had switched to that worktree's state, and back."""
    file = content_of(there.issue_file)
    _import_checkout(db, there, file)
    _import_checkout(db, there, export.with_changes(orphan, file))
    _import_checkout(db, home, content_of(home.issue_file))


def _import_checkout(db: Connection, workspace: Workspace, content: bytes) -> None:
    """Import the committed file first, since that is what `content` was edited from."""
    name = os.path.relpath(workspace.issue_file)
    for version in (version_in_git(workspace, COMMITTED), content):
        import_lines(db, version, name, own=True, workspace=workspace)
