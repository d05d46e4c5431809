"""Starting a tracker, and moving whole files into and out of it."""

import os
import re

from storage import bootstrap, settings
from storage.database import Connection
from storage.errors import InvalidInput
from storage.files import replace_atomically
from storage.inputs import ISSUE_FILE, read_stream
from storage.jsonl import records
from storage.jsonl.importer import ImportResult, import_lines
from storage.jsonl.in_git import STAGED, version_in_git
from storage.location import shared_database
from storage.session import Session
from storage.tracker import ids
from storage.workspace import Workspace


def initialise(workspace: Workspace, prefix: str | None = None) -> str:
    """Make the tracker unless it is there, and say which prefix new ids will have."""
    if prefix is not None and not re.fullmatch(r"\w[\w-]*", prefix):
        raise InvalidInput(f"invalid prefix {prefix!r}. Use letters, digits, `_` and `-`.")
    if shared := shared_database():
        from storage import register_clone

        register_clone.register_clone(shared, workspace, prefix)
    bootstrap.create_tracker(workspace)
    if shared and prefix:  # by which the database will know this clone for one of its own
        settings.write_prefix(workspace, prefix.rstrip("-"))
    bootstrap.configure_git(workspace)
    session = Session(workspace, shared)
    with session.writing() as db:
        chosen = prefix.rstrip("-") if prefix else ids.prefix(db)
        unrecorded = not os.path.exists(workspace.settings_file)
        if unrecorded or (prefix and chosen != settings.read_prefix(workspace)):
            settings.write_prefix(workspace, chosen)
    session.flush()
    return chosen


def import_content(session: Session, content: bytes, name: str, *, force: bool) -> ImportResult:
    with session.writing() as db:
        if not session.current_content(db).strip():
            # An empty tracker adopts the file whole, with its line ends and its other records.
            intake, _ = _take_in(session, db, content, name, own=True)
            replace_atomically(session.workspace.issue_file, content)
            return intake
        intake, others = _take_in(session, db, content, name, own=False, force=force)
        if others:
            path = session.workspace.issue_file
            replace_atomically(path, records.appended(session.current_content(db), others))
        return intake


def import_own_file(session: Session, *, force: bool) -> ImportResult:
    """Not through `Session.writing`, which would merge the file before `force` could apply."""
    path = session.workspace.issue_file
    with session.database.transaction(write=True) as db, open(path, "rb") as file:
        if session.clone:
            from storage import register_clone

            register_clone.require_same_repository(db, session.workspace)
        name = os.path.relpath(path)
        content = read_stream(file, ISSUE_FILE, name)
        intake, _ = _take_in(session, db, content, name, own=True, force=force)
    session.flush()
    return intake


def exported(session: Session) -> bytes:
    with session.writing(export=False) as db:  # the lock keeps file and database as one
        return session.current_content(db)


def export_to(session: Session, path: str) -> None:
    content = exported(session)
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe is not replaced
        with open(path, "wb") as stream:
            stream.write(content)
    else:
        replace_atomically(path, content)


def export_to_own_file(session: Session) -> None:
    _refill_if_emptied(session.workspace)
    session.flush_now()


def is_own_file(workspace: Workspace, file: str | int) -> bool:
    """Whether a path, or a file descriptor, leads to the tracker's own file."""
    try:
        return os.path.samestat(os.stat(file), os.stat(workspace.issue_file))
    except FileNotFoundError:
        return os.path.realpath(str(file)) == os.path.realpath(workspace.issue_file)


def _take_in(
    session: Session, db: Connection, content: bytes, name: str, *, own: bool, force: bool = False
) -> tuple[ImportResult, list[str]]:
    return import_lines(
        db,
        content,
        name,
        own=own,
        force=force,
        progress=session.progress,
        clone=session.clone,
        workspace=session.workspace if own else None,
    )


def _refill_if_emptied(workspace: Workspace) -> None:
    """In `bd export > FILE` the shell empties the file first, perhaps of lines that only git has
    seen, as after a clone or a pull. Git's copy is a safe start: an old line sets nothing back."""
    path = workspace.issue_file
    is_emptied = os.path.exists(path) and not os.path.getsize(path)
    if is_emptied and (staged := version_in_git(workspace, STAGED)):
        replace_atomically(path, staged + b"\n")
