"""From a committed line back through git's history, to a version that the tracker has had."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from storage.codec import decode
from storage.jsonl.in_git import Change
from storage.jsonl.steps import Kind, Step


def token(change: Change) -> str:
    """Stands among the seen lines for an undo, which a rebase must not make us take twice."""
    return "\n".join(("undo", *change.before, change.after))


def mentions(changes: Iterable[Change]) -> set[str]:
    """All that `Lineage` may look up among the seen lines."""
    return {it for change in changes for it in (*change.before, change.after, token(change))}


class Lineage:
    """One issue's new commits. A line that none of them made is in the history that we know."""

    def __init__(
        self, changes: list[Change], ours: str, seen: Container[str], guess: Callable[[str], Step]
    ) -> None:
        self._ours, self._seen, self._guess = ours, seen, guess
        self._makers: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            self._makers[change.after].append(change)
        self.undos: list[str] = []

    def steps_to(self, line: str) -> list[Step]:
        if line != self._ours and self._builds_on_ours(line):
            return [Step(self._ours, line)]
        return self._replayed(line)

    def _builds_on_ours(self, line: str) -> bool:
        """Then whoever merged on the way has settled every conflict, and their word stands."""
        waiting, passed = [line], set()
        while waiting:
            passed.add(line := waiting.pop())
            for change in self._makers[line][:1]:
                if self._is_undo(change) or self._merges_old_news(change):
                    return False
                if not self._has_had(line):
                    waiting += set(change.before) - passed
        return self._ours in passed

    def _merges_old_news(self, change: Change) -> bool:
        """Git cannot know what we took back on one side after seeing the other."""
        is_new_merge = len(change.before) > 1 and not self._has_had(change.after)
        return is_new_merge and all(map(self._has_had, change.before))

    def _replayed(self, line: str) -> list[Step]:
        """A row of commits is one step. The sides of a merge are taken one after the other."""
        start, kind = line, Kind.EDIT
        while (change := self._take_maker(start)) and len(change.before) == 1:
            if self._is_undo(change):
                kind = Kind.UNDO
                self.undos.append(token(change))
            start = change.before[0]
        steps = []
        if change and change.before:
            steps = [step for parent in change.before for step in self._replayed(parent)]
            newest = max(change.before, key=lambda it: decode(it).updated_at)
            steps.append(Step(newest, start, merged_from=change.before))
        elif change:  # the history begins here, as in a shallow clone
            steps = [self._guess(start)]
        return steps if start == line else [*steps, Step(start, line, kind)]

    def _take_maker(self, line: str) -> Change | None:
        """The change that made the line, unless that is old news. Each is handed out once."""
        makers = self._makers[line]
        is_news = makers and (not self._has_had(line) or self._is_undo(makers[0]))
        return makers.pop(0) if is_news else None

    def _has_had(self, line: str) -> bool:
        return line == self._ours or line in self._seen

    def _is_undo(self, change: Change) -> bool:
        if len(change.before) != 1 or token(change) in self._seen or change.after == self._ours:
            return False
        [before] = change.before
        elapsed = decode(change.after).updated_at - decode(before).updated_at
        if change.is_revert:  # git's driver adds a microsecond; more is an edit made with it
            return elapsed <= 1
        return self._has_had(change.after) and (before == self._ours or elapsed < 0)
