"""Match the tests before a change with those after it, in linear time."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from itertools import chain, islice

from executor.landing.guard.cases import Case

ALIKE = 0.6  # the share of a test's words that a renamed test must keep
# What the two of a pair have in common, and how alike they must be besides. The surest is first.
_RULES: list[tuple[Callable[[Case], Hashable], float]] = [
    (lambda case: case, 0),
    (lambda case: (case.name, case.path), 0),
    (lambda case: (case.name, case.words, case.skips), 0),
    (lambda case: case.name, 0),
    (lambda case: case.words, 0),
    (lambda case: None, ALIKE),
]
FIRST_CANDIDATES = 32
RARE_WORDS = CANDIDATES_PER_WORD = 8


def pair(before: list[Case], after: list[Case]) -> list[tuple[Case, Case | None]]:
    """Pair each old test with its new form, or None if it is gone. No new test is used twice."""
    pairs: list[tuple[Case, Case | None]] = []
    for key, least_likeness in _RULES:
        groups = defaultdict(list)
        for case in after:
            groups[key(case)].append(case)
        pools = {common: _Pool(cases) for common, cases in groups.items()}
        unpaired = []
        for case in before:
            if (pool := pools.get(key(case))) and (match := pool.take(case, least_likeness)):
                pairs.append((case, match))
            else:
                unpaired.append(case)
        before, after = unpaired, [case for pool in pools.values() for case in pool.left.values()]
    return pairs + [(case, None) for case in before]


class _Pool:
    """New tests that are not yet paired.

    In a large pool, a test is compared only with the first few and with those that share its
    rarest words. A match that is missed so counts as a deleted test, which a person looks at.
    """

    def __init__(self, cases: list[Case]) -> None:
        # A plain dict would scan all that was removed from its front, at every look.
        self.left = OrderedDict(enumerate(cases))
        self._by_word: dict[str, OrderedDict[int, None]] = defaultdict(OrderedDict)
        if len(cases) > FIRST_CANDIDATES:
            for number, case in self.left.items():
                for word in case.words:
                    self._by_word[word][number] = None

    def take(self, old: Case, least_likeness: float) -> Case | None:
        """Remove and return the test that is most like `old`, the earliest of equals."""
        likeness = {it: _likeness(old, self.left[it]) for it in self._candidates(old)}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < least_likeness:
            return None
        for word in self.left[best].words if self._by_word else ():
            del self._by_word[word][best]
        return self.left.pop(best)

    def _candidates(self, old: Case) -> list[int]:
        sharing = sorted(filter(None, map(self._by_word.get, sorted(old.words))), key=len)
        likely = (islice(numbers, CANDIDATES_PER_WORD) for numbers in sharing[:RARE_WORDS])
        return sorted(set(chain(islice(self.left, FIRST_CANDIDATES), *likely)))


def _likeness(old: Case, new: Case) -> float:
    return len(old.words & new.words) / max(len(old.words), 1)
