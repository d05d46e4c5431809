"""Initialise a tracker, and import and export whole files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from storage import bootstrap, settings
from storage.database import RollBack
from storage.errors import InvalidInput
from storage.files import replace_atomically
from storage.git import Git
from storage.inputs import ISSUE_FILE, read_stream
from storage.jsonl import records
from storage.jsonl.importer import ImportResult
from storage.jsonl.in_git import STAGED, version_in_git
from storage.location import shared_database
from storage.session import Session
from storage.tracker import ids
from storage.workspace import Workspace, common_git_dir, enclosing_checkout


def initialise(workspace: Workspace, prefix: str | None = None) -> str:
    """Create the tracker unless it exists, and return the prefix of new ids."""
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


def keep_out_of_git(workspace: Workspace) -> None:
    """Make git ignore the whole tracker in this clone, without changing a tracked file."""
    if not (checkout := enclosing_checkout(workspace.root)):
        raise InvalidInput("This is no git repository. Run `git init`, or drop --stealth.")
    folder = os.path.relpath(workspace.folder, checkout)
    if Git(checkout)("ls-files", "--", f":(literal){folder}"):
        raise InvalidInput(
            f"Git tracks {folder}, and so cannot ignore it. Drop --stealth, or first run "
            f"`git rm -r --cached {folder}`."
        )
    pattern = re.sub(r"[\\*?[]", r"\\\g<0>", folder)
    bootstrap.add_lines(Path(common_git_dir(checkout), "info/exclude"), [f"/{pattern}"])


def import_content(session: Session, content: bytes, name: str, *, force: bool) -> ImportResult:
    with session.writing() as db:
        if not session.current_content(db).strip():
            # An empty tracker adopts the file whole, with its line ends and its other records.
            result, _ = session.import_content(db, content, name, own=True)
            replace_atomically(session.workspace.issue_file, content)
            return result
        result, others = session.import_content(db, content, name, own=False, force=force)
        if others:
            path = session.workspace.issue_file
            replace_atomically(path, records.appended(session.current_content(db), others))
        return result


def preview_import(
    session: Session, content: bytes, name: str, *, own: bool, force: bool
) -> ImportResult:
    """Return what an import would do, and change nothing."""
    with suppress(RollBack), session.database.transaction(write=True) as db:
        if not own:
            session.import_file(db)
        result, _ = session.import_content(db, content, name, own=own, force=force)
        raise RollBack
    return result


def import_own_file(session: Session, *, force: bool) -> ImportResult:
    """Import the tracker's own file. `Session.writing` would merge it before `force` applied."""
    path = session.workspace.issue_file
    with session.database.transaction(write=True) as db, open(path, "rb") as file:
        if session.clone:
            from storage import register_clone

            register_clone.require_same_repository(db, session.workspace)
        name = os.path.relpath(path)
        content = read_stream(file, ISSUE_FILE, name)
        result, _ = session.import_content(db, content, name, own=True, force=force)
    session.flush()
    return result


def exported(session: Session) -> bytes:
    with session.writing(export=False) as db:  # the lock keeps file and database as one
        return session.current_content(db)


def export_to(session: Session, path: str, part: bytes | None = None) -> None:
    content = exported(session) if part is None else part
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


def _refill_if_emptied(workspace: Workspace) -> None:
    """Restore git's copy after `bd export > FILE`, where the shell empties the file first, perhaps
    of lines that only git has seen, as after a pull. That is safe: an old line sets nothing
    back."""
    path = workspace.issue_file
    is_emptied = os.path.exists(path) and not os.path.getsize(path)
    if is_emptied and (staged := version_in_git(workspace, STAGED)):
        replace_atomically(path, staged + b"\n")
