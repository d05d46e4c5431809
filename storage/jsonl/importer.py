"""Taking a file into the database. This never deletes, and never loses a value."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from storage.codec import decode, encode
from storage.database import Connection
from storage.jsonl import journal
from storage.jsonl.ancestry import Tracer
from storage.jsonl.collisions import Moves, are_different, moved, plan_moves
from storage.jsonl.in_git import History
from storage.jsonl.merge import is_same
from storage.jsonl.reading import Progress, numbered_lines, read_line, unwatched
from storage.jsonl.steps import applied
from storage.jsonl.sync_state import (
    SyncState,
    mark_behind,
    mark_exported,
    mark_unexported,
    move_rows,
    sync_states,
)
from storage.model import Issue
from storage.tracker import rows
from storage.tracker.rows import Layout, Stored
from storage.workspace import Workspace

if TYPE_CHECKING:
    from storage.jsonl.clones import Clone


class ImportResult(NamedTuple):
    """How many of the file's issues met each end."""

    created: int
    updated: int
    unchanged: int
    outdated: int


class _Offer(NamedTuple):
    """A line that the database does not have."""

    number: int
    line: str
    in_own_file: bool
    layout: Layout


class _File(NamedTuple):
    offers: dict[str, _Offer]
    unchanged: set[str]
    other_records: list[str]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Rows form no cycles, and looking for some among millions of them doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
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
    """Take in our `own` file, or another, and hand back its lines that are no issues.
    With `force`, its lines win whatever their age. A shared database needs to know the `clone`.
    Ancestors come from the git history of the `workspace`, if the file lies in one."""
    progress, standings_in = progress or unwatched, clone.sync_states if clone else sync_states
    known = standings_in(db)
    # Of several clones' files only the first gives places, so that all agree on the order.
    placing = not (clone and known)
    offers, unchanged, other_records = _read(content, name, known, own, placing, progress)
    offered = len(offers)
    differing = {offers[issue_id].line: issue_id for issue_id in offers.keys() & known.keys()}
    seen = () if force else rows.seen_before(db, differing)
    old_news = {differing[line]: offers.pop(differing[line]) for line in seen}
    offers, known = _separated(db, offers, known, unchanged, standings_in)
    old_news = {
        key: it
        for key, it in old_news.items()
        if key in known and not are_different(it.line, known[key].line)
    }
    new = [offer.layout for issue_id, offer in offers.items() if issue_id not in known]
    rivals = old_news | {key: offers[key] for key in offers.keys() & known.keys()}
    if force:
        settled = [_stored(decode(it.line), known[key], it) for key, it in rivals.items()]
    elif offered or (own and known):  # `HEAD` may have moved under an unchanged file
        tracer = Tracer(db, History(workspace), clone.name if clone else "", known)
        settled = _reconciled(db, tracer, content, known, rivals, unchanged)
    else:
        settled = []
    with rows.in_bulk(db, len(new), held=len(known)):
        rows.insert_layouts(db, progress(new, "Storing issues"))
    rows.take_in(db, settled)
    rows.mark_seen(db, (line for line, key in differing.items() if force or key not in rivals))
    stored = (offers.keys() - known.keys()) | {it.issue.id for it in settled}
    updated = [it.issue.id for it in settled if it.line != known[it.issue.id].line]
    behind = {key: it.line for key, it in rivals.items() if it.in_own_file and key not in stored}
    if clone:
        known |= {key: SyncState(known[key].line, True, line) for key, line in behind.items()}
        changed = [*(offers.keys() - known.keys()), *updated]
        clone.record_import(db, known, stored, changed, unchanged if own else None)
    elif own:
        mark_exported(db, [key for key in unchanged - stored if known[key].unexported])
        mark_unexported(db, list(known.keys() - unchanged - stored))
        mark_behind(db, behind)
    outdated = offered - len(new) - len(rivals.keys() & updated)
    return ImportResult(len(new), len(updated), len(unchanged), outdated), other_records


def _read(
    content: bytes,
    name: str,
    known: dict[str, SyncState],
    own: bool,
    placing: bool,
    progress: Progress,
) -> _File:
    """Of a repeated id, the last line counts. A line that the database has is not parsed."""
    known_lines = {standing.line: issue_id for issue_id, standing in known.items()}
    file = offers, unchanged, other_records = _File({}, set(), [])
    for number, line in progress(list(numbered_lines(content, name)), "Reading issues"):
        if known_lines and (issue_id := known_lines.get(line)):
            offers.pop(issue_id, None)
            unchanged.add(issue_id)
        elif issue := read_line(line, name, number):
            layout = rows.lay_out(Stored(issue, line, not own, None, number if placing else None))
            offers[issue.fields["id"]] = _Offer(number, line, own, layout)
        else:
            other_records.append(line)
    unchanged -= offers.keys()
    return file


def _separated(
    db: Connection,
    offers: dict[str, _Offer],
    known: dict[str, SyncState],
    unchanged: set[str],
    standings_in: Callable[[Connection], dict[str, SyncState]],
) -> tuple[dict[str, _Offer], dict[str, SyncState]]:
    """Both sides, once no id stands for two different issues."""
    shared = offers.keys() & known.keys()
    our_moves, their_moves = plan_moves((known[key].line, offers[key].line) for key in shared)
    if our_moves:
        move_rows(db, our_moves, {key: known[key] for key in known.keys() - unchanged})
        known = standings_in(db)
    if their_moves:
        offers = {their_moves.get(key, key): _moved(offers[key], their_moves) for key in offers}
        unchanged -= offers.keys()
    return offers, known


def _moved(offer: _Offer, moves: Moves) -> _Offer:
    if (line := moved(offer.line, moves)) == offer.line:
        return offer
    return _Offer(offer.number, line, False, rows.lay_out(Stored(decode(line), line, True)))


def _reconciled(
    db: Connection,
    tracer: Tracer,
    content: bytes,
    known: dict[str, SyncState],
    offers: dict[str, _Offer],
    unchanged: set[str],
) -> list[Stored]:
    own = {key: offer.line for key, offer in offers.items() if offer.in_own_file}
    steps = tracer.trace(content, own, {key: offers[key].line for key in offers.keys() - own})
    past = journal.past_of(db, steps)
    settled = []
    for issue_id, its_steps in steps.items():
        ours = known[issue_id]
        merged = applied(its_steps, decode(ours.line), past[issue_id])
        if issue_id in unchanged:
            ours = SyncState(ours.line, False, None)
        settled.append(_stored(merged, ours, offers.get(issue_id)))
    return settled


def _stored(issue: Issue, ours: SyncState, offer: _Offer | None) -> Stored:
    """A result that one side has already keeps that side's bytes."""
    in_file = offer.line if offer and offer.in_own_file else ours.base
    if offer and is_same(issue, theirs := decode(offer.line)):
        exported = offer.in_own_file
        return Stored(theirs, offer.line, not exported, None if exported else in_file)
    return Stored(issue, ours.line if issue == decode(ours.line) else encode(issue), True, in_file)
