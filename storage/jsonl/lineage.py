"""Find a committed line's ancestor: the newest version in git's history that we have seen."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from storage.codec import decode
from storage.jsonl.in_git import Change
from storage.jsonl.steps import Kind, Step


def undo_key(change: Change) -> str:
    """Return the key that marks an undo as seen, so that a rebase cannot apply it twice."""
    return "\n".join(("undo", *change.before, change.after))


def lookup_keys(changes: Iterable[Change]) -> set[str]:
    """Return every line and undo key that `Lineage` may look up among the seen lines."""
    return {it for change in changes for it in (*change.before, change.after, undo_key(change))}


class Lineage:
    """One issue's changes in the new commits. A line that none of them made is older than those."""

    def __init__(
        self, changes: list[Change], ours: str, seen: Container[str], guess: Callable[[str], Step]
    ) -> None:
        self._ours, self._seen, self._guess = ours, seen, guess
        self._changes_by_result: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            self._changes_by_result[change.after].append(change)
        self.undo_keys: list[str] = []

    def steps_to(self, line: str) -> list[Step]:
        """Return the steps that lead from what we have seen to the committed `line`."""
        if line != self._ours and self._builds_on_ours(line):
            return [Step(self._ours, line)]
        return self._replay(line)

    def _builds_on_ours(self, line: str) -> bool:
        """Whether the line descends from ours. If so, any conflict on the way is resolved."""
        pending, visited = [line], set()
        while pending:
            line = pending.pop()
            visited.add(line)
            for change in self._changes_by_result[line][:1]:
                if self._is_undo(change) or self._merges_seen_lines(change):
                    return False
                if not self._is_seen(line):
                    pending += set(change.before) - visited
        return self._ours in visited

    def _merges_seen_lines(self, change: Change) -> bool:
        """Whether it is a new merge of seen lines. Git cannot know what we took back since."""
        is_new_merge = len(change.before) > 1 and not self._is_seen(change.after)
        return is_new_merge and all(map(self._is_seen, change.before))

    def _replay(self, line: str) -> list[Step]:
        """Walk back to a seen line. A run of commits is one step; a merge's sides go in order."""
        start, kind = line, Kind.EDIT
        while (change := self._pop_unseen_change(start)) and len(change.before) == 1:
            if self._is_undo(change):
                kind = Kind.UNDO
                self.undo_keys.append(undo_key(change))
            start = change.before[0]
        steps = []
        if change and change.before:
            steps = [step for parent in change.before for step in self._replay(parent)]
            newest = max(change.before, key=lambda it: decode(it).updated_at)
            steps.append(Step(newest, start, merged_from=change.before))
        elif change:  # the history begins here, as in a shallow clone
            steps = [self._guess(start)]
        return steps if start == line else [*steps, Step(start, line, kind)]

    def _pop_unseen_change(self, line: str) -> Change | None:
        """Remove and return the change that made the line, unless we have seen that change."""
        changes = self._changes_by_result[line]
        is_unseen = changes and (not self._is_seen(line) or self._is_undo(changes[0]))
        return changes.pop(0) if is_unseen else None

    def _is_seen(self, line: str) -> bool:
        return line == self._ours or line in self._seen

    def _is_undo(self, change: Change) -> bool:
        """Whether the change is a revert, or goes back to a seen line, and is not applied yet."""
        if len(change.before) != 1 or undo_key(change) in self._seen or change.after == self._ours:
            return False
        [before] = change.before
        elapsed = decode(change.after).updated_at - decode(before).updated_at
        if change.is_revert:  # git's driver adds a microsecond; more is an edit made with it
            return elapsed <= 1
        return self._is_seen(change.after) and (before == self._ours or elapsed < 0)
