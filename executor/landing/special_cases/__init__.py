"""Find code that is written for the tests rather than for its users."""

import re

from executor.landing.guard import Change
from executor.landing.guard.languages import is_source, is_test_material
from executor.landing.special_cases.comparisons import Comparison, comparisons_in
from executor.landing.special_cases.indexes import Mentions
from executor.landing.special_cases.occurrences import Occurrences
from executor.landing.special_cases.rules import suiting_only_tests
from executor.landing.special_cases.signs import Sign, new_signs
from executor.landing.special_cases.source import (
    LARGEST_FILE,
    Literal,
    Source,
    code_and_tests,
    may_hold_tests,
)

_NOT_OURS = re.compile(r"(^|/)(vendor|node_modules|dist)/|\.(min|d)\.\w+$")
# An issue that says what `slug("Tea and Jam")` should give asks for more than that one answer.
_ARGUMENTS_OF_EXAMPLE = re.compile(r"(?<=\w)\([^()\n]*+\)")


def special_cases(change: Change, asked: str) -> list[str]:
    """Describe each special case that a change adds. `asked` is the text of its issue."""
    paths = [it for it in change.paths if _is_code(it)]
    if not paths or not any(map(may_hold_tests, (*change.paths, *change.old.files))):
        return []
    old, new = (
        {path: code_and_tests(path, text)[0] for path, text in it.texts(paths).items()}
        for it in (change.old, change.new)
    )
    signs: dict[str, list[Sign]] = {}
    comparisons: dict[str, list[Comparison]] = {}
    kept = {line.strip() for text in old.values() for line in text.split("\n")}
    for path in paths:
        if len(new[path]) <= LARGEST_FILE and (added := _added_lines(new[path], kept)):
            source = Source(path, new[path])
            signs[path] = new_signs(source, added, old[path])
            comparisons[path] = comparisons_in(source, added)
    values = [Literal(it.words, False) for its in signs.values() for it in its if it.is_name]
    values += [value for its in comparisons.values() for it in its for value in it.literals]
    if not (values or any(signs.values())):
        return []
    in_issue = Mentions(_ARGUMENTS_OF_EXAMPLE.sub(" ", asked))
    found = Occurrences(change, values, in_issue, Mentions("\n".join(old.values())))
    return [
        f"{path}:{line} {what}"
        for path in signs
        for line, what in _by_line(signs[path], comparisons[path], found)
    ]


def _is_code(path: str) -> bool:
    return is_source(path) and not is_test_material(path) and not _NOT_OURS.search(path)


def _added_lines(new: str, kept: set[str]) -> set[int]:
    """Return their numbers, from 1. A line that is only moved or indented is not added."""
    return {at for at, line in enumerate(new.split("\n"), start=1) if line.strip() not in kept}


def _by_line(
    signs: list[Sign], comparisons: list[Comparison], found: Occurrences
) -> list[tuple[int, str]]:
    described = dict(suiting_only_tests(comparisons, found))
    for sign in signs:
        if not sign.is_name or found.is_name_of_test(sign.words):
            described[sign.line] = sign.claim
    return sorted(described.items())
