"""What is new in the tracker's own file, and against which ancestor.

The tracker has had every `HEAD` that it saw, and every line that it held or took in. Going back
to one of those, by a switch, a stash or a reset, brings nothing.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial

from storage.database import Connection
from storage.errors import GitError
from storage.jsonl import journal, lineage, origins
from storage.jsonl.collisions import are_different
from storage.jsonl.in_git import COMMITTED, STAGED, Change, History
from storage.jsonl.reading import lines_by_id
from storage.jsonl.steps import Kind, Step
from storage.jsonl.sync_state import SyncState
from storage.tracker import metadata, rows

HEADS_FACT = "heads_seen"
HEADS_KEPT = 200
FIRST_LOOK = 30  # commits, where no `HEAD` that was seen bounds the history

log = logging.getLogger(__name__)


class Tracer:
    """For one reading of a file. `clone` is empty unless the database is shared."""

    def __init__(
        self, db: Connection, history: History, clone: str, known: Mapping[str, SyncState]
    ) -> None:
        self._db, self._history, self._known = db, history, known
        self._fact = metadata.of_clone(HEADS_FACT, clone)
        self._head, *heads = history.commits(
            COMMITTED, *(metadata.get(db, self._fact) or "").split()
        )
        self._heads = list(filter(None, heads))
        self._seen: set[str] = set()
        self._steps: dict[str, list[Step]] = defaultdict(list)

    def trace(
        self, content: bytes, own: Mapping[str, str], imported: Mapping[str, str]
    ) -> dict[str, list[Step]]:
        """The steps that bring each issue up to date, given the lines that differ from ours.
        What they come from is noted as seen."""
        self._seen = rows.seen_before(self._db, [*own.values(), *imported.values()])
        tip, by_git = self._head, False
        committed = self._lines_at(tip)
        if tip and not self._seen.issuperset(_apart_from(committed, own).values()):
            holder = self._history.holder_of(content)
            by_git = holder == STAGED or not self._went_straight_on(tip)
            if holder:  # as after `git checkout BRANCH -- FILE`
                tip, committed = holder, self._lines_at(holder)
        if tip and tip not in self._heads:
            self._trace_commits(tip, committed)
            if self._db.is_shared and not self._known:
                self._note_as_seen(tip, content)
        self._trace_edits(_apart_from(committed, own), committed, by_git)
        self._trace_imports(imported)
        if tip:
            heads = list(dict.fromkeys([tip, *self._heads]))[:HEADS_KEPT]
            metadata.put(self._db, self._fact, " ".join(heads))
        steps = (step for some in self._steps.values() for step in some)
        rows.mark_seen(self._db, (step.line for step in steps if step.line != step.ancestor))
        return self._steps

    def _note_as_seen(self, tip: str, content: bytes) -> None:
        """Other clones may pull the lines that the database's first file was edited from."""
        outdated = set(self._history.content(tip).split(b"\n")) - set(content.split(b"\n"))
        rows.mark_seen(self._db, (raw.strip().decode(errors="replace") for raw in outdated))

    def _trace_commits(self, tip: str, committed: Mapping[str, str]) -> None:
        lines = {key: it for key, it in committed.items() if it != self._known[key].line}
        changes = self._changes(tip, lines) if lines else {}
        past = journal.past_of(self._db, changes)
        undos = []
        for issue_id, made in changes.items():
            ours = self._known[issue_id]
            versions = [*past[issue_id], ours.line]
            seen = self._seen if self._heads else self._presumed_seen(made, versions)
            guess = partial(self._guess_at_root, issue_id, versions)
            made = [it for it in made if not are_different(it.after, ours.line)]
            tracing = lineage.Lineage(made, ours.line, seen, guess)
            if steps := tracing.steps_to(lines[issue_id]):
                self._steps[issue_id] = steps
            undos += tracing.undos
        rows.mark_seen(self._db, undos)

    def _guess_at_root(self, issue_id: str, versions: list[str], line: str) -> Step:
        last = self._lines_last_committed.get(issue_id) or origins.nearest(line, versions)
        return origins.guess(line, versions, last)

    def _changes(self, tip: str, lines: Mapping[str, str]) -> dict[str, list[Change]]:
        for limit in (-1,) if self._heads else (FIRST_LOOK, -1):
            try:
                changes = self._history.changes(tip, lines, since=self._heads, limit=limit)
            except GitError as error:  # as in a partial clone that is offline
                log.warning("The issue file is merged without its history: %s", error)
                changes = {key: [Change((), line, is_revert=False)] for key, line in lines.items()}
            mentioned = {
                key: lineage.mentions(changes.get(key, ())) | {lines[key]} for key in lines
            }
            self._seen |= rows.seen_before(self._db, set().union(*mentioned.values()))
            if all(self._has_had_any(key, mentioned[key]) for key in lines):
                break
        return changes

    def _has_had_any(self, issue_id: str, lines: set[str]) -> bool:
        return self._known[issue_id].line in lines or not self._seen.isdisjoint(lines)

    def _presumed_seen(self, changes: list[Change], versions: list[str]) -> set[str]:
        """With no `HEAD` to go by: the undos that came before our line, and, unless one of the
        lines is known, whatever is older than the database."""
        lines = {line for it in changes for line in (*it.before, it.after)}
        seen = self._seen & lineage.mentions(changes)
        if versions[-1] not in lines and not seen:
            began = origins.time_of(versions[0])
            seen = {line for line in lines if origins.time_of(line) < began}
        return seen | {lineage.token(it) for it in changes if versions[-1] not in it.before}

    def _trace_edits(
        self, edited: Mapping[str, str], committed: Mapping[str, str], by_git: bool
    ) -> None:
        past = journal.past_of(self._db, edited)
        for issue_id, line in edited.items():
            ours, in_git = self._known[issue_id], committed.get(issue_id)
            if line not in self._seen:
                versions, pulled = [*past[issue_id], ours.line], issue_id in self._steps
                step = origins.guess(line, versions, ours.base, in_git, by_git=by_git or pulled)
                self._steps[issue_id].append(step)
            elif self._is_set_back_by_hand(line, ours, in_git):
                self._steps[issue_id].append(Step(ours.line, line, Kind.UNDO))

    def _is_set_back_by_hand(self, line: str, ours: SyncState, committed: str | None) -> bool:
        """In a shared database, an untracked file may be a copy of another clone's."""
        return (
            ours.line == ours.base
            and (committed is not None or not self._db.is_shared)
            and origins.time_of(line) == origins.time_of(ours.line)
        )

    def _trace_imports(self, lines: Mapping[str, str]) -> None:
        """An older line only adds its comments, which `bd import` says."""
        past = journal.past_of(self._db, lines)
        for issue_id, line in lines.items():
            if line not in self._seen:
                ours = self._known[issue_id]
                step = origins.guess(line, [*past[issue_id], ours.line], ours.base)
                self._steps[issue_id].append(Step(line, line) if step.kind is Kind.OLD else step)

    def _went_straight_on(self, tip: str) -> bool:
        return all(it == tip or self._history.descends(tip, from_=it) for it in self._heads[:1])

    @cached_property
    def _lines_last_committed(self) -> dict[str, str]:
        return self._lines_at(next(iter(self._heads), None))

    def _lines_at(self, commit: str | None) -> dict[str, str]:
        if not (commit and self._known):
            return {}
        ours = {standing.line: key for key, standing in self._known.items()}
        lines = lines_by_id(self._history.content(commit).split(b"\n"), self._known, ours)
        return {
            key: it for key, it in lines.items() if not are_different(it, self._known[key].line)
        }


def _apart_from(committed: Mapping[str, str], lines: Mapping[str, str]) -> dict[str, str]:
    return {key: line for key, line in lines.items() if line != committed.get(key)}
