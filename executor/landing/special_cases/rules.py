"""Decide whether a new comparison suits only a test.

An honest feature's new keyword is also in its new test. So a value from a new test counts only if
it looks like sample data or gets a fixed answer, whereas one from an old test counts by itself.
"""

import re
from collections.abc import Iterator

from executor.landing.special_cases.comparisons import Comparison
from executor.landing.special_cases.occurrences import Occurrences
from executor.landing.special_cases.source import Literal
from storage.terminal import some_of

SMALL = 12
MOST_NAMED = 3
_TOGETHER = 2  # lines, at most, between the branches of one decision


def suiting_only_tests(
    comparisons: list[Comparison], found: Occurrences
) -> Iterator[tuple[int, str]]:
    """Yield the line and a description of each such comparison among those of one file."""
    for decision in _decisions(comparisons):
        values = (value for it in decision for value in it.values)
        is_general = any(found.is_new(it) and not found.is_in_a_test(it) for it in values)
        for it in decision:
            if test := _test_answered(it, found, is_general=is_general):
                given = f"{_listed(it.values)} and gives {_listed(it.answer)}"
                yield it.line, f"{it.verb} {given}, as {test} expects"
            elif not is_general and (what := _value_from_test(it, found)):
                yield it.line, f"{it.verb} {what}"


def _decisions(comparisons: list[Comparison]) -> list[list[Comparison]]:
    groups: list[list[Comparison]] = []
    for it in comparisons:
        if not groups or it.line - groups[-1][-1].line > _TOGETHER:
            groups.append([])
        groups[-1].append(it)
    return groups


def _test_answered(comparison: Comparison, found: Occurrences, *, is_general: bool) -> str | None:
    """Return a test whose input gets the very answer that it expects.

    `is_general` says that the same decision also covers values that no test holds.
    """
    values = comparison.values
    answer = [it for it in comparison.answer if it not in values]
    if not comparison.answer or (is_general and comparison.is_lookup):
        return None
    if _is_combination(comparison) and not all(map(found.is_asked_for, values)):
        return found.test_expecting(values[:1], [*values[1:], *answer], or_new=True)
    is_copied = any(not _is_common(it) and found.is_new(it) for it in answer)
    new = list(filter(found.is_new, values))
    small = [it for it in values if it.is_number and not found.is_asked_for(it)]
    telling = [it for it in new if not _is_common(it)] + (small if is_copied else [])
    return found.test_expecting(values if is_copied else new, answer, or_new=False) or (
        found.test_expecting(telling, answer, or_new=not is_general)
    )


def _is_combination(comparison: Comparison) -> bool:
    """Whether it picks out one input by several values, each of which any code might hold."""
    values = comparison.values
    are_plain = all(it.is_number or _is_common(it) for it in values)
    return comparison.is_exact and len(values) > 1 and are_plain


def _value_from_test(comparison: Comparison, found: Occurrences) -> str | None:
    for value in (it for it in comparison.values if not _is_common(it) and found.is_new(it)):
        test = found.old_tests.file_with(value)
        if comparison.is_exact and (comparison.gives_a_verdict or _is_sample(value)):
            test = test or found.new_tests.file_with(value)
        if test:
            return f"{value}, which only {test} holds"
    return None


def _is_common(value: Literal) -> bool:
    """Whether any code might use it: a small number, one character, or punctuation."""
    if value.is_number:
        return value.key in map(str, range(SMALL + 1))
    return len(re.findall(r"(?<!\\)\w", value.text)) < 2


def _is_sample(value: Literal) -> bool:
    """Whether it is a phrase, a date or the like, or a long number that is not round."""
    if not value.is_number:
        return bool(re.search(r"\w[ ,;@]+\w|\d[-./:]\d+[-./:]\d", value.text))
    if not re.fullmatch(r"[1-9]\d{2,}[1-9]|\d+\.\d+[1-9]", value.key):
        return False
    return "." in value.key or all((int(value.key) + step).bit_count() > 1 for step in (0, 1))


def _listed(values: list[Literal]) -> str:
    return some_of([str(it) for it in values], MOST_NAMED)
