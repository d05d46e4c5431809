"""Compare the runners' lists from before and after a change, to find the tests that it lost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from executor.configuration.globs import matches
from executor.gates.results.model import Reported, Results, Status
from executor.gates.verdict import LONGEST_NAME
from executor.landing.guard.change import Change
from executor.landing.lost_tests.declarations import Function, function_of
from executor.landing.lost_tests.successors import without_host, without_successor
from storage.terminal import bulleted, counted, one_line, some_of

FATES = {Status.FAILED: "failed although the gate passed", Status.SKIPPED: "got skipped"}
MISSING = "did not run"
MOST_NAMED, MOST_DETAILS, MOST_LISTED = 5, 10, 100


class Loss(NamedTuple):
    test: Reported
    fate: str


class Comparison(NamedTuple):
    passed: int  # before the change
    losses: list[Loss]
    ended_early: list[str]  # the runners that newly fail to reach their end
    replaced: list[str]  # the parts of a runner that are newly not its own

    @property
    def details(self) -> list[str]:
        """One line for each runner, and for each file and fate."""
        names = defaultdict(list)
        for test, fate in self.losses:
            names[test.file, fate].append(f"`{_short(test.name)}`")
        lines = [
            f"{f'{file}: ' if file else ''}{some_of(tests, MOST_NAMED)} passed before, and {fate}"
            for (file, fate), tests in names.items()
        ]
        if len(lines) > MOST_DETAILS:
            lines[MOST_DETAILS:] = [f"{counted(len(self.losses), 'test')} are lost in all"]
        early = [f"{runner} ended early" for runner in self.ended_early]
        if self.replaced:
            parts = some_of([f"`{_short(it)}`" for it in self.replaced], MOST_NAMED)
            early.append(f"the tests ran with {parts} replaced")
        return [*early, *lines]

    @property
    def in_full(self) -> str:
        """The lost tests, if the details may not name them all."""
        if len(self.losses) <= MOST_NAMED:
            return ""
        lines = [f"{_short(str(test))} {fate}" for test, fate in self.losses]
        return f"These passed before the change:\n{bulleted(lines, MOST_LISTED)}"

    @property
    def shown(self) -> str:
        return f"no test is lost, of {self.passed} that passed before" if self.passed else ""


def compare(
    before: Results, after: Results, change: Change, allow: Sequence[str] = ()
) -> Comparison:
    """Tests may be lost from the paths in `allow`."""
    losses = [it for it in _losses(before, after, change) if not matches(it.test.file, allow)]
    early = Counter(after.unfinished) - Counter(before.unfinished)
    replaced = set(after.replaced) - set(before.replaced)
    return Comparison(len(before.having(Status.PASSED)), losses, sorted(early), sorted(replaced))


def _losses(before: Results, after: Results, change: Change) -> list[Loss]:
    """Return the tests that passed before, and now pass under no name.

    Tests are counted, since one may run in several gates, or share its name with another. The
    change is read only if some are missing.
    """
    old, new = Counter(before.tests), Counter(after.tests)
    gone, come = old - new, new - old
    losses, missing = [], []
    for test in sorted(gone.elements()):
        # A test whose status alone has changed is neither missing, nor the successor of another.
        others = (test._replace(status=status) for status in Status)
        if same := next((it for it in others if come[it]), None):
            come[same] -= 1
        if test.status is not Status.PASSED:
            continue
        if same:
            losses.append(Loss(test, FATES[same.status]))
        else:
            missing.append(test)
    cases = _by_function(missing)
    added = Counter(function_of(it) for it in come.elements() if it.status is Status.PASSED)
    wanted = Counter({function: len(tests) for function, tests in cases.items()})
    unmatched = without_successor(wanted, added, change)
    surviving = {function_of(it) for it in old & new if it.status is Status.PASSED}
    for function, count in without_host(unmatched, surviving, change).items():
        losses += (Loss(test, MISSING) for test in cases[function][-count:])
    return sorted(losses)


def _by_function(tests: Iterable[Reported]) -> dict[Function, list[Reported]]:
    cases = defaultdict(list)
    for test in tests:
        cases[function_of(test)].append(test)
    return cases


def _short(name: str) -> str:
    return one_line(name)[:LONGEST_NAME]
