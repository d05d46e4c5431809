"""The issues of a worktree that had a tracker of its own."""

import os

from storage.database import Connection
from storage.files import content_of
from storage.jsonl import export
from storage.jsonl.importer import import_lines
from storage.jsonl.in_git import COMMITTED, version_in_git
from storage.workspace import Workspace


def take_in_stray(db: Connection, home: Workspace, stray: Connection, there: Workspace) -> None:
    """As if the tracker's checkout had switched to that worktree's state, and back."""
    file = content_of(there.issue_file)
    _visit(db, there, file)
    _visit(db, there, export.with_changes(stray, file))
    _visit(db, home, content_of(home.issue_file))


def _visit(db: Connection, workspace: Workspace, content: bytes) -> None:
    """The committed file goes first, since that is what the content was edited from."""
    name = os.path.relpath(workspace.issue_file)
    for version in (version_in_git(workspace, COMMITTED), content):
        import_lines(db, version, name, own=True, workspace=workspace)
