"""Keep what the guard read in the source only for the tests that no runner listed as passed."""

from collections.abc import Sequence
from posixpath import basename, dirname

from executor.configuration.globs import matches
from executor.gates.results.model import Results, Status
from executor.landing.guard.cases import cases_in
from executor.landing.guard.change import Change, Finding
from executor.landing.guard.weakening import weakened_tests
from executor.landing.lost_tests.declarations import function_of


def weakened_out_of_sight(change: Change, before: Results, allow: Sequence[str]) -> list[Finding]:
    """Reading takes a merged test for a deleted one, but also sees those that no gate runs."""
    passed = {(it.file, it.own_name) for it in map(function_of, before.having(Status.PASSED))}

    def is_in_sight(path: str) -> bool:
        if basename(path) == "conftest.py":
            folder = path.removesuffix("conftest.py")
            return any(file.startswith(folder) and file.endswith(".py") for file, _ in passed)
        names = [case.name for case in cases_in(path, change.old.text(path))]
        places = (path, dirname(path) or ".", "")
        return bool(names) and all(any((it, name) in passed for it in places) for name in names)

    found = weakened_tests(change)
    return [it for it in found if not (matches(it.path, allow) or is_in_sight(it.path))]
