"""Choose the ancestor that each changed line of the issue file is compared with.

For a committed line it is the newest version in git's history that we have seen (`lineage`). For an
uncommitted one it is the line that was edited (`origins`). Going back to a `HEAD` or a line that we
have seen, by a switch, a stash or a reset, changes nothing.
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

HEADS_KEY = "heads_seen"
HEADS_KEPT = 200
INITIAL_DEPTH = 30  # commits, where no `HEAD` that was seen bounds the history

log = logging.getLogger(__name__)


class Tracer:
    """Finds the steps of one import. `clone` is empty unless the database is shared."""

    def __init__(
        self, db: Connection, history: History, clone: str, known: Mapping[str, SyncState]
    ) -> None:
        self._db, self._history, self._known = db, history, known
        self._heads_key = metadata.of_clone(HEADS_KEY, clone)
        recorded = metadata.get(db, self._heads_key) or ""
        self._head, *heads = history.commits(COMMITTED, *recorded.split())
        self._heads = list(filter(None, heads))
        self._seen: set[str] = set()
        self._steps: dict[str, list[Step]] = defaultdict(list)

    def trace(
        self, content: bytes, own: Mapping[str, str], imported: Mapping[str, str]
    ) -> dict[str, list[Step]]:
        """Return the steps that bring each issue up to date, and mark their sources as seen.

        `own` and `imported` are the lines that differ from ours, by id: those of the tracker's own
        file, which holds `content`, and those of another. Commits come before uncommitted edits.
        """
        self._seen = rows.seen_before(self._db, [*own.values(), *imported.values()])
        tip, by_git = self._head, False
        committed = self._lines_at(tip)
        if tip and not self._seen.issuperset(_uncommitted(committed, own).values()):
            holder = self._history.holder_of(content)
            by_git = holder == STAGED or not self._is_fast_forward(tip)
            if holder:  # as after `git checkout BRANCH -- FILE`
                tip, committed = holder, self._lines_at(holder)
        if tip and tip not in self._heads:
            self._trace_commits(tip, committed)
            if self._db.is_shared and not self._known:
                self._mark_replaced_as_seen(tip, content)
        self._trace_edits(_uncommitted(committed, own), committed, by_git)
        self._trace_imports(imported)
        if tip:
            heads = list(dict.fromkeys([tip, *self._heads]))[:HEADS_KEPT]
            metadata.put(self._db, self._heads_key, " ".join(heads))
        steps = (step for some in self._steps.values() for step in some)
        rows.mark_seen(self._db, (step.line for step in steps if step.line != step.ancestor))
        return self._steps

    def _mark_replaced_as_seen(self, tip: str, content: bytes) -> None:
        """Mark the lines that the database's first file was edited from: clones may pull them."""
        outdated = set(self._history.content(tip).split(b"\n")) - set(content.split(b"\n"))
        rows.mark_seen(self._db, (raw.strip().decode(errors="replace") for raw in outdated))

    def _trace_commits(self, tip: str, committed: Mapping[str, str]) -> None:
        """Add the steps of the commits up to `tip` that no `HEAD` we have seen contains."""
        lines = {key: it for key, it in committed.items() if it != self._known[key].line}
        changes = self._load_changes(tip, lines) if lines else {}
        past = journal.past_of(self._db, changes)
        undo_keys = []
        for issue_id, made in changes.items():
            ours = self._known[issue_id]
            versions = [*past[issue_id], ours.line]
            seen = self._seen if self._heads else self._presumed_seen(made, versions)
            guess = partial(self._guess_at_root, issue_id, versions)
            made = [it for it in made if not are_different(it.after, ours.line)]
            tracing = lineage.Lineage(made, ours.line, seen, guess)
            if steps := tracing.steps_to(lines[issue_id]):
                self._steps[issue_id] = steps
            undo_keys += tracing.undo_keys
        rows.mark_seen(self._db, undo_keys)

    def _guess_at_root(self, issue_id: str, versions: list[str], line: str) -> Step:
        last = self._lines_last_committed.get(issue_id) or origins.nearest_version(line, versions)
        return origins.guess_step(line, versions, last)

    def _load_changes(self, tip: str, lines: Mapping[str, str]) -> dict[str, list[Change]]:
        for limit in (-1,) if self._heads else (INITIAL_DEPTH, -1):
            try:
                changes = self._history.changes(tip, lines, since=self._heads, limit=limit)
            except GitError as error:  # as in a partial clone that is offline
                log.warning("The issue file is merged without its history: %s", error)
                changes = {key: [Change((), line, is_revert=False)] for key, line in lines.items()}
            keys = {key: lineage.lookup_keys(changes.get(key, ())) | {lines[key]} for key in lines}
            self._seen |= rows.seen_before(self._db, set().union(*keys.values()))
            if all(self._has_seen_any(key, keys[key]) for key in lines):
                break
        return changes

    def _has_seen_any(self, issue_id: str, lines: set[str]) -> bool:
        return self._known[issue_id].line in lines or not self._seen.isdisjoint(lines)

    def _presumed_seen(self, changes: list[Change], versions: list[str]) -> set[str]:
        """Guess what we have seen when no `HEAD` is on record: the undos that came before our line
        and, unless one of the lines is known, whatever is older than the database."""
        lines = {line for it in changes for line in (*it.before, it.after)}
        seen = self._seen & lineage.lookup_keys(changes)
        if versions[-1] not in lines and not seen:
            began = origins.updated_at(versions[0])
            seen = {line for line in lines if origins.updated_at(line) < began}
        return seen | {lineage.undo_key(it) for it in changes if versions[-1] not in it.before}

    def _trace_edits(
        self, edited: Mapping[str, str], committed: Mapping[str, str], by_git: bool
    ) -> None:
        """Add a step for each uncommitted line that is new, or was set back by hand."""
        past = journal.past_of(self._db, edited)
        for issue_id, line in edited.items():
            ours, in_git = self._known[issue_id], committed.get(issue_id)
            if line not in self._seen:
                versions, via_git = [*past[issue_id], ours.line], by_git or issue_id in self._steps
                step = origins.guess_step(line, versions, ours.base, in_git, by_git=via_git)
                self._steps[issue_id].append(step)
            elif self._is_set_back_by_hand(line, ours, in_git):
                self._steps[issue_id].append(Step(ours.line, line, Kind.UNDO))

    def _is_set_back_by_hand(self, line: str, ours: SyncState, committed: str | None) -> bool:
        """Whether a seen line is a hand edit of ours, which leaves `updated_at` alone. Not in a
        shared database's untracked file, which may be a copy of another clone's."""
        return (
            ours.line == ours.base
            and (committed is not None or not self._db.is_shared)
            and origins.updated_at(line) == origins.updated_at(ours.line)
        )

    def _trace_imports(self, lines: Mapping[str, str]) -> None:
        """Add another file's steps. An older line adds only its comments, as `bd import` says."""
        past = journal.past_of(self._db, lines)
        for issue_id, line in lines.items():
            if line not in self._seen:
                ours = self._known[issue_id]
                step = origins.guess_step(line, [*past[issue_id], ours.line], ours.base)
                self._steps[issue_id].append(Step(line, line) if step.kind is Kind.OLD else step)

    def _is_fast_forward(self, tip: str) -> bool:
        return all(it == tip or self._history.descends(tip, from_=it) for it in self._heads[:1])

    @cached_property
    def _lines_last_committed(self) -> dict[str, str]:
        return self._lines_at(next(iter(self._heads), None))

    def _lines_at(self, commit: str | None) -> dict[str, str]:
        if not (commit and self._known):
            return {}
        ours = {state.line: key for key, state in self._known.items()}
        lines = lines_by_id(self._history.content(commit).split(b"\n"), self._known, ours)
        return {
            key: it for key, it in lines.items() if not are_different(it, self._known[key].line)
        }


def _uncommitted(committed: Mapping[str, str], lines: Mapping[str, str]) -> dict[str, str]:
    return {key: line for key, line in lines.items() if line != committed.get(key)}
