"""Find the tests in a file, by their declarations and their indentation."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from executor.landing.guard.languages import Language, language_of

DECORATORS = ("@", "#[")
BRACKETS = (")", "]", "}", "{")
_ATTRIBUTE = re.compile(r"\[[A-Z]\w*[(,\]]")  # of C#
_OF_A_WHOLE_GROUP = ("@moduletag ", "@describetag ")
_DECORATED_FUNCTION = re.compile(
    r"\] *(pub +)?(async +)?fn |^[^\"']*\b(void|fun|function|Task) +[\w`][^(]*\("
)
_GROUP = re.compile(r"\s*(RSpec\.)?x?(test\.)?(describe|suite|context)\b")


@dataclass(frozen=True)
class Case:
    path: str
    name: str
    words: frozenset[str]  # of its body, by which it is known again under another name
    skips: int  # the marks that skip it: its own, its group's and its file's


def cases_in(path: str, text: str) -> list[Case]:
    if not (language := language_of(path)):
        return []
    text = re.sub(language.inert, "", text, flags=re.MULTILINE)
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    declared = {
        bisect_right(starts, match.start()) - 1: match["name"]
        for match in re.finditer(language.test, text, flags=re.MULTILINE)
    }
    spans = {line: block_at(lines, line) for line in declared}
    skips = _skips(language, lines, list(spans.values()))
    cases = []
    for line, name in declared.items():
        body = "\n".join(lines[line : spans[line].stop]).partition(name or "(")[2]
        cases.append(Case(path, name, frozenset(re.findall(r"\w+", body)), skips[line]))
    return cases


def _skips(language: Language, lines: list[str], tests: list[range]) -> list[int]:
    """Return, for each line, the number of marks that skip it."""
    outermost = {line: test for test in reversed(tests) for line in test}
    changes = [0] * (len(lines) + 1)
    for mark in _marks(language, lines):
        skipped = outermost.get(mark) or _skipped_outside_a_test(lines, mark)
        changes[skipped.start] += 1
        changes[skipped.stop] -= 1
    return list(accumulate(changes))


def _marks(language: Language, lines: list[str]) -> list[int]:
    """Return the lines that skip. `slow = pytest.mark.skip()` does so only where `@slow` is."""
    marks = {n: line for n, line in enumerate(lines) if re.search(language.skip, line)}
    aliases = {
        n: match[1]
        for n, line in marks.items()
        if (match := re.match(r"(?!pytestmark)(\w+) = pytest\.mark", line))
    }
    decorators = {f"@{alias}" for alias in aliases.values()}
    uses = [n for n, line in enumerate(lines) if line.strip() in decorators]
    return [*(marks.keys() - aliases.keys()), *uses]


def _skipped_outside_a_test(lines: list[str], mark: int) -> range:
    if _decorates(lines[mark]) or _GROUP.match(lines[mark]):
        return block_at(lines, mark)
    return range(len(lines))


def block_at(lines: list[str], at: int) -> range:
    """Return the lines of the declaration at this line, with its decorators and its body."""
    depth, start, head = _indent(lines[at]), at, at
    for above in range(at - 1, -1, -1):
        if _begins_something(lines[above], depth):
            if not _is_decorator(lines[above]):
                break
            start = above
    for below in range(at + 1, len(lines)):
        if _begins_something(lines[below], depth):
            if not _is_decorator(lines[head]):
                return range(start, below)
            head = below
    return range(start, len(lines))


def _begins_something(line: str, depth: int) -> bool:
    return bool(line.strip()) and _indent(line) <= depth and not line.lstrip().startswith(BRACKETS)


def _is_decorator(line: str) -> bool:
    """Return whether the line decorates the next one, which `#[test] fn adds() {}` does not."""
    return _decorates(line) and not _DECORATED_FUNCTION.search(line)


def _decorates(line: str) -> bool:
    line = line.lstrip()
    is_marked = line.startswith(DECORATORS) or bool(_ATTRIBUTE.match(line))
    return is_marked and not line.startswith(_OF_A_WHOLE_GROUP)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
