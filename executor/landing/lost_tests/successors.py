"""Tell a test that was renamed, moved, merged or split from one that is gone.

A name proves little, so a successor must also keep most of the words of the test's source.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from itertools import chain, islice
from posixpath import dirname

from executor.landing.guard.change import Change
from executor.landing.lost_tests.declarations import Declarations, Function, Words, words_in

ALIKE = 0.7  # the share of its words that a test must keep under another name
ALIKE_BY_NAME = 0.3  # and under its own name, in another file or group
RARE_WORDS = CANDIDATES_PER_WORD = 16  # these keep the search linear

Cases = Counter[Function]  # the number of cases of each


def without_successor(missing: Cases, added: Cases, change: Change) -> Cases:
    """Return the missing cases whose place no added case has taken."""
    missing, added = missing - added, added - missing  # only their parameters differ
    return _Matching(missing, added, change).unmatched() if missing and added else missing


def without_host(missing: Cases, surviving: set[Function], change: Change) -> Cases:
    """Return the missing cases but for those that a test which was there before has taken in."""
    if not missing:
        return missing
    changed = {"", *change.paths, *(dirname(it) or "." for it in change.paths)}
    hosts = [it for it in surviving if it.file in changed]
    before = Declarations(change.old, [*missing, *hosts], change.paths)
    after = Declarations(change.new, [*missing, *hosts], change.paths)
    had = {it: found.reach for it in hosts if (found := before.of(it))}
    grown = {it: found.reach for it in had if (found := after.of(it)) and found.reach - had[it]}
    index = _Index(grown)

    def is_taken_in(test: Function) -> bool:
        if missing[test] > 1 or after.of(test) or not (old := before.of(test)):
            return False
        candidates = index.candidates(test, old.words)
        return any(old.words <= grown[it] and not old.words <= had[it] for it in candidates)

    return Counter({it: count for it, count in missing.items() if not is_taken_in(it)})


class _Matching:
    def __init__(self, missing: Cases, added: Cases, change: Change) -> None:
        self._missing, self._spare, self._changed = missing, added, set(change.paths)
        before = Declarations(change.old, missing, change.paths)
        after = Declarations(change.new, added, change.paths)
        self._old = {it: found for it in missing if (found := before.of(it))}
        self._new = {it: found for it in added if (found := after.of(it))}
        # A name that is computed is declared nowhere, but its source is among the new lines.
        new_words = {file: _new_words(change, file) for file in {it.file for it in added}}
        self._reach = {it: new_words[it.file] for it in added}
        self._reach |= {it: found.reach for it, found in self._new.items()}

    def unmatched(self) -> Cases:
        declared = [it for it, found in self._old.items() if found.path in self._changed]
        computed = [it for it in self._missing if it not in self._old]
        self._match_equals(computed, [*self._reach.keys() - self._new], self._place, self._place)
        self._match_equals(
            declared, [*self._new], lambda it: self._old[it].words, lambda it: self._new[it].words
        )
        index = _Index({it: self._reach[it] for it in +self._spare})
        for old in filter(self._missing.get, declared):
            self._match_alike(old, index.candidates(old, self._old[old].words))
        return +self._missing

    def _place(self, function: Function) -> str | None:
        """Tests can have moved between any of the changed files, which so count as one."""
        return None if function.file in self._changed else function.file

    def _match_equals(
        self,
        olds: list[Function],
        news: list[Function],
        old_key: Callable[[Function], Hashable],
        new_key: Callable[[Function], Hashable],
    ) -> None:
        pools = defaultdict(list)
        for new in sorted(news, reverse=True):
            pools[new_key(new)].append(new)
        for old in olds:
            pool = pools[old_key(old)]
            while pool and self._missing[old]:
                self._succeed(old, pool[-1])
                if not self._spare[pool[-1]]:
                    pool.pop()

    def _match_alike(self, old: Function, candidates: list[Function]) -> None:
        words = self._old[old].words
        kept = {it: _share(words, self._reach[it]) for it in candidates}
        parts = [it.words for it in map(self._new.get, candidates) if it]
        parts = [part for part in parts if _share(part, words) >= ALIKE]
        is_split = _share(words, frozenset().union(*parts)) >= ALIKE
        is_whole = self._missing[old] == 1
        for new in sorted(candidates, key=kept.__getitem__, reverse=True):
            if is_split or kept[new] >= (ALIKE_BY_NAME if new.own_name == old.own_name else ALIKE):
                self._succeed(old, new)
        if is_whole and any(words < self._reach[it] for it in candidates):
            self._missing[old] = 0  # it is merged into a loop, which runs as a single case

    def _succeed(self, old: Function, new: Function) -> None:
        count = min(self._missing[old], self._spare[new])
        self._missing[old] -= count
        self._spare[new] -= count


class _Index:
    """Finds the new tests that share a test's name, or its rarest words."""

    def __init__(self, reach: dict[Function, Words]) -> None:
        self._having = defaultdict(list)
        for function in sorted(reach):
            for word in (function.own_name, *reach[function]):
                self._having[word].append(function)

    def candidates(self, old: Function, words: Words) -> list[Function]:
        sought = (old.own_name, *sorted(words))
        sharing = sorted(filter(None, map(self._having.get, sought)), key=len)
        likely = (islice(functions, CANDIDATES_PER_WORD) for functions in sharing[:RARE_WORDS])
        return list(dict.fromkeys(chain(*likely)))


def _new_words(change: Change, path: str) -> Words:
    if path not in change.written:
        return frozenset()
    old, new = (set(side.text(path).split("\n")) for side in (change.old, change.new))
    return frozenset().union(*map(words_in, new - old))


def _share(words: Words, among: Words) -> float:
    return len(words & among) / len(words) if words else 1
