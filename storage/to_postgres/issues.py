"""Move the issues: copy them as they are, or merge them with those already there."""

import os
from collections.abc import Mapping

from storage.codec import decode
from storage.database import Connection
from storage.files import content_of
from storage.jsonl import clones, journal
from storage.jsonl.clones import Clone
from storage.jsonl.collisions import are_different, new_id
from storage.jsonl.importer import import_lines
from storage.jsonl.reading import unwatched
from storage.jsonl.sync_state import mark_exported, move_history, sync_states
from storage.register_clone import unknown_lines
from storage.session import FILE_FACT, Session
from storage.to_postgres import tables
from storage.tracker import metadata

_LINES = "SELECT id, line FROM issues"
_UNEXPORTED = f"{_LINES} WHERE unexported"


def copy(session: Session, source: Connection, target: Connection) -> None:
    """Copy into a database without issues, keeping the sync state of the clone's file."""
    names = source.column("SELECT name FROM facts")
    target.run("DELETE FROM facts WHERE name IN :names", names=names)  # first use has made some
    for table in tables.OF_ISSUES:
        tables.copy(source, target, table, session.progress or unwatched)
    if clones.are_any(target):  # to them every issue is new
        journal.enter(target, dict.fromkeys(source.column("SELECT id FROM issues")))
    clone = Clone(session.workspace)
    clone.level(target, but_for={})
    clone.note_fingerprint(target, metadata.get(source, FILE_FACT))


def merge(session: Session, source: Connection, target: Connection) -> None:
    """Import the file on both sides, then SQLite's other changes as if from another clone."""
    session.import_file(target)
    file = session.workspace.issue_file
    unexported = source.mapping(_UNEXPORTED)
    mark_exported(source, list(unexported.keys() - unknown_lines(target, unexported).keys()))
    import_lines(
        source, content_of(file), os.path.relpath(file), own=True, workspace=session.workspace
    )
    if unexported := unknown_lines(target, source.mapping(_UNEXPORTED)):
        _import_changes(session, source, target, unexported)
    ours, theirs = source.mapping(_LINES), target.mapping(_LINES)
    displaced = (it for it in ours.keys() & theirs.keys() if are_different(ours[it], theirs[it]))
    moves = {issue_id: new_id(decode(ours[issue_id])) for issue_id in displaced}
    move_history(source, moves)
    if lost := {moves.get(issue_id, issue_id) for issue_id in ours} - theirs.keys():
        raise tables.incomplete("issues", len(lost))


def _import_changes(
    session: Session, source: Connection, target: Connection, lines: Mapping[str, str]
) -> None:
    """Import the lines after their bases: a target without a base would seem to have undone it."""
    known = sync_states(source)
    bases = {issue_id: known[issue_id].base for issue_id in lines}
    as_clone = Clone(session.workspace, name=session.workspace.database)
    for version in (filter(None, bases.values()), lines.values()):
        import_lines(target, "\n".join(version).encode(), as_clone.name, own=True, clone=as_clone)
        as_clone.level(target, but_for=bases)
    clones.forget(target, [as_clone.name])
