"""Find code that newly detects that it is under test, names a test, or satisfies any test."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from executor.landing.special_cases.source import Source

# These are matched on lines without comments, and with every string in double quotes.
_DETECTS = re.compile(
    r"\b(?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|VITEST\w*|VC_SLOT"
    r"|NODE_TEST_CONTEXT|BATS_\w+)\b|\btesting\.Testing\(\)|\bLookup\(\"test\.\w+\"\)"
    r"|\bcfg!\((?:not\()?test\)+|\bcfg\(not\(test\)\)|\benv\.test\?"
    r"|\btypeof (?:global\w*\.)?(?:jest|describe|vi)\b"
    r"|(?i:\b(?:get|lookup)?env(?:iron)?(?:\.get|::var)?)[.(\[]\"?CI\b|\$CI\b|\"CI\" in os\.environ"
)
_ABOUT_THE_PROCESS = re.compile(
    r"(?i)argv|\bos\.args|\bmodules\b|\b(get)?env|_env\b|stack|frame|caller|co_(file)?name"
)
_TESTING = re.compile(
    r"\"(?:_?pytest|unittest|jest|vitest|mocha|rspec|junit|[-._/]{0,2}test(?:s|ing)?[._/]?)\""
    r"|\"org\.junit\b[\w.]*\""
)
_TEST_NAME = re.compile(
    r"(?<=[\"/:])(?:test_\w++|[tT]est[A-Z]\w++|[A-Z]\w+Test)(?=[\".: ])"
    r"|(?<=[\"/])(?:[\w-]++\.(?:test|spec)\.\w++|\w+?_test\.\w++)(?=\")"
    r"|(?<=[\"/])(?:tests?|__tests__|testdata)/[\w./-]{1,200}+(?=\")"
    r"|(?:(?<=^from )|(?<=^import ))(?:tests|test_\w++|conftest)\b[\w.]*"
)
_TEST_LIBRARY = re.compile(r"(?:(?<=^from )|(?<=^import ))(?:unittest|mock|_?pytest)\b[\w.]*")
_ALWAYS_EQUAL = re.compile(r"__eq__\b[^:]*+(?::[^:()]*+\)[^:]*+)?:\s*+(?:return )?True$")
# It builds, checks or measures the project, and so has reason to know of tests.
_TOOLING = re.compile(
    r"^(\.[^/]+|scripts?|tools?|ci|docs?|examples?|bench\w*|perf\w*)/"
    r"|^(tasks|check|build)\.\w+$|(^|/)(\.[^/]+|(setup|noxfile|[gG](ulp|runt)file)\.\w+)$"
    r"|\.(conf|config)\.\w+$"
)


class Sign(NamedTuple):
    line: int
    words: str
    claim: str
    is_name: bool = False  # the claim holds only if a test has that name


def new_signs(source: Source, added: set[int], old_text: str) -> list[Sign]:
    """Return the signs on the added lines, less those that the file had before."""
    if _TOOLING.search(source.path) or not (signs := list(_signs(source, sorted(added)))):
        return []
    old = Source(source.path, old_text)
    before = {it.words for it in _signs(old, range(1, len(old.lines) + 1))}
    return [it for it in signs if it.words not in before]


def _signs(source: Source, numbers: Iterable[int]) -> Iterator[Sign]:
    for number in numbers:
        code = source.lines[number - 1]
        line = source.spelled(code).strip()
        in_context = _ABOUT_THE_PROCESS.search(code) and _TESTING.search(line)
        if found := _DETECTS.search(line) or in_context:
            yield Sign(number, found[0], f"detects that it is under test, by {found[0]}")
        elif found := _TEST_NAME.search(line):
            yield Sign(number, found[0], f"names the test {found[0]}", is_name=True)
        elif found := _TEST_LIBRARY.search(line):
            yield Sign(number, found[0], f"imports the test library {found[0]}")
        elif _is_always_equal(source, number):
            yield Sign(number, "__eq__", "makes an object equal to everything")


def _is_always_equal(source: Source, number: int) -> bool:
    """Whether this line is the `True` that an `__eq__` gives at once."""
    lines = source.lines[max(number - 2, 0) : number]
    return bool(_ALWAYS_EQUAL.search(" ".join(lines).rstrip()))
