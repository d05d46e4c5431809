"""Import an issue file into the database, without deleting an issue or losing a value.

One tracker serves all branches, so only what is new to it counts. A changed line is compared with
its ancestor, and the difference is merged into our version of the issue. A switch, stash, reset or
rebase therefore loses no edit and reopens nothing. docs/tracker.md lists every case.

`ancestry` finds the ancestors, through `lineage` for committed lines and `origins` for the rest,
and `steps` merges the differences. In all of them "ours" is the database's version of an issue, and
a line is "seen" once the tracker has held or imported it.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from storage.codec import decode, encode
from storage.database import Connection
from storage.jsonl import journal, sync_state
from storage.jsonl.ancestry import Tracer
from storage.jsonl.collisions import Moves, are_different, moved, plan_moves
from storage.jsonl.in_git import History
from storage.jsonl.merge import is_same
from storage.jsonl.reading import Progress, numbered_lines, read_line, unwatched
from storage.jsonl.steps import apply_steps
from storage.jsonl.sync_state import SyncState, sync_states
from storage.model import Issue
from storage.tracker import rows
from storage.tracker.rows import Layout, Stored
from storage.workspace import Workspace

if TYPE_CHECKING:
    from storage.jsonl.clones import Clone


class ImportResult(NamedTuple):
    """How many of the file's issues had each outcome."""

    created: int
    updated: int
    unchanged: int
    outdated: int


class _Incoming(NamedTuple):
    """A line of the file that differs from the database's, or belongs to a new issue."""

    line: str
    in_own_file: bool
    layout: Layout


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """Pause garbage collection: rows form no cycles, and searching millions doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_gc_disabled()
def import_lines(
    db: Connection,
    content: bytes,
    name: str,
    *,
    own: bool,
    force: bool = False,
    progress: Progress | None = None,
    clone: "Clone | None" = None,
    workspace: Workspace | None = None,
) -> tuple[ImportResult, list[str]]:
    """Import `content`, and return the counts and the lines that are not issues.

    `own` says that it is the tracker's own file. With `force`, its lines win whatever their age. A
    shared database needs the `clone`. Ancestors come from the git history of the `workspace`.
    """
    progress, read_states = progress or unwatched, clone.sync_states if clone else sync_states
    known = read_states(db)
    # Of several clones' files only the first gives places, so that all agree on the order.
    with_places = not (clone and known)
    incoming, unchanged, other_records = _read(content, name, known, own, with_places, progress)
    incoming_count = len(incoming)

    # Give colliding issues new ids. Seen lines are left out, having been checked before.
    differing = {incoming[issue_id].line: issue_id for issue_id in incoming.keys() & known.keys()}
    seen = () if force else rows.seen_before(db, differing)
    already_seen = {differing[line]: incoming.pop(differing[line]) for line in seen}
    incoming, known = _resolve_id_collisions(db, incoming, known, unchanged, read_states)
    already_seen = {
        key: it
        for key, it in already_seen.items()
        if key in known and not are_different(it.line, known[key].line)
    }

    new = {key: entry.layout for key, entry in incoming.items() if key not in known}
    contested = already_seen | {key: incoming[key] for key in incoming.keys() & known.keys()}
    merged_rows = []
    if force:
        merged_rows = [_row_for(decode(it.line), known[key], it) for key, it in contested.items()]
    elif incoming_count or (own and known):  # `HEAD` may have moved under an unchanged file
        tracer = Tracer(db, History(workspace), clone.name if clone else "", known)
        merged_rows = _merge_contested(db, tracer, content, known, contested, unchanged)
    with rows.in_bulk(db, len(new), held=len(known)):
        rows.insert_layouts(db, progress(new.values(), "Storing issues"))
    rows.replace_imported(db, merged_rows)
    rows.mark_seen(db, (line for line, key in differing.items() if force or key not in contested))

    # Record which lines the file lacks, for the next export.
    stored = new.keys() | {it.issue.id for it in merged_rows}
    updated = [it.issue.id for it in merged_rows if it.line != known[it.issue.id].line]
    behind = {key: it.line for key, it in contested.items() if it.in_own_file and key not in stored}
    if clone:
        known |= {key: SyncState(known[key].line, True, line) for key, line in behind.items()}
        clone.record_import(db, known, stored, [*new, *updated], unchanged if own else None)
    elif own:
        sync_state.mark_exported(db, [key for key in unchanged - stored if known[key].unexported])
        sync_state.mark_unexported(db, list(known.keys() - unchanged - stored))
        sync_state.mark_behind(db, behind)
    outdated = incoming_count - len(new) - len(contested.keys() & updated)
    return ImportResult(len(new), len(updated), len(unchanged), outdated), other_records


def _read(
    content: bytes,
    name: str,
    known: dict[str, SyncState],
    own: bool,
    with_places: bool,
    progress: Progress,
) -> tuple[dict[str, _Incoming], set[str], list[str]]:
    """Split the file into incoming lines, unchanged ids and other records. Of a repeated id, the
    last line counts. A line that the database has is not parsed."""
    known_lines = {state.line: issue_id for issue_id, state in known.items()}
    incoming: dict[str, _Incoming] = {}
    unchanged, other_records = set(), []
    for number, line in progress(list(numbered_lines(content, name)), "Reading issues"):
        if known_lines and (issue_id := known_lines.get(line)):
            incoming.pop(issue_id, None)
            unchanged.add(issue_id)
        elif issue := read_line(line, name, number):
            stored = Stored(issue, line, not own, None, number if with_places else None)
            incoming[issue.fields["id"]] = _Incoming(line, own, rows.lay_out(stored))
        else:
            other_records.append(line)
    unchanged -= incoming.keys()
    return incoming, unchanged, other_records


def _resolve_id_collisions(
    db: Connection,
    incoming: dict[str, _Incoming],
    known: dict[str, SyncState],
    unchanged: set[str],
    read_states: Callable[[Connection], dict[str, SyncState]],
) -> tuple[dict[str, _Incoming], dict[str, SyncState]]:
    """Return both sides once no id names two issues. Renumbers rows, and updates `unchanged`."""
    shared = incoming.keys() & known.keys()
    our_moves, their_moves = plan_moves((known[key].line, incoming[key].line) for key in shared)
    if our_moves:
        sync_state.move_rows(db, our_moves, {key: known[key] for key in known.keys() - unchanged})
        known = read_states(db)
    if their_moves:
        incoming = {
            their_moves.get(key, key): _moved(it, their_moves) for key, it in incoming.items()
        }
        unchanged -= incoming.keys()
    return incoming, known


def _moved(entry: _Incoming, moves: Moves) -> _Incoming:
    if (line := moved(entry.line, moves)) == entry.line:
        return entry
    return _Incoming(line, False, rows.lay_out(Stored(decode(line), line, True)))


def _merge_contested(
    db: Connection,
    tracer: Tracer,
    content: bytes,
    known: dict[str, SyncState],
    incoming: dict[str, _Incoming],
    unchanged: set[str],
) -> list[Stored]:
    """Merge into our version of each issue what the file and the new commits changed in it."""
    own = {key: entry.line for key, entry in incoming.items() if entry.in_own_file}
    steps = tracer.trace(content, own, {key: incoming[key].line for key in incoming.keys() - own})
    past = journal.past_of(db, steps)
    merged_rows = []
    for issue_id, its_steps in steps.items():
        ours = known[issue_id]
        merged = apply_steps(its_steps, decode(ours.line), past[issue_id])
        if issue_id in unchanged:
            ours = SyncState(ours.line, False, None)
        merged_rows.append(_row_for(merged, ours, incoming.get(issue_id)))
    return merged_rows


def _row_for(issue: Issue, ours: SyncState, entry: _Incoming | None) -> Stored:
    """Return the row for a merged issue. A result equal to one side keeps that side's bytes."""
    in_file = entry.line if entry and entry.in_own_file else ours.base
    if entry and is_same(issue, theirs := decode(entry.line)):
        exported = entry.in_own_file
        return Stored(theirs, entry.line, not exported, None if exported else in_file)
    return Stored(issue, ours.line if issue == decode(ours.line) else encode(issue), True, in_file)
