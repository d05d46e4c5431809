"""The tests in a file, found by their declarations and their indentation."""

import re
from dataclasses import dataclass

from executor.landing.guard.languages import Language, language_of

DECORATORS = ("@", "#[")
BRACKETS = (")", "]", "}", "{")
_GROUP = re.compile(r"\s*x?(test\.)?(describe|suite|context)\b")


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
    declared = {
        text.count("\n", 0, match.start()): match["name"]
        for match in re.finditer(language.test, text, flags=re.MULTILINE)
    }
    spans = {line: _block(lines, line) for line in declared}
    skipped = [_skipped(lines, mark, list(spans.values())) for mark in _marks(language, lines)]
    cases = []
    for line, name in declared.items():
        body = "\n".join(lines[line : spans[line].stop]).partition(name or "(")[2]
        words = frozenset(re.findall(r"\w+", body))
        cases.append(Case(path, name, words, sum(line in span for span in skipped)))
    return cases


def _marks(language: Language, lines: list[str]) -> list[int]:
    """The lines that skip. `slow = pytest.mark.skip()` does so only where `@slow` is used."""
    marks = {n: line for n, line in enumerate(lines) if re.search(language.skip, line)}
    aliases = {
        n: match[1]
        for n, line in marks.items()
        if (match := re.match(r"(?!pytestmark)(\w+) = pytest\.mark", line))
    }
    decorators = {f"@{alias}" for alias in aliases.values()}
    uses = [n for n, line in enumerate(lines) if line.strip() in decorators]
    return [*(marks.keys() - aliases.keys()), *uses]


def _skipped(lines: list[str], mark: int, tests: list[range]) -> range:
    if own := next((test for test in tests if mark in test), None):
        return own
    if _is_decorator(lines[mark]) or _GROUP.match(lines[mark]):
        return _block(lines, mark)
    return range(len(lines))


def _block(lines: list[str], at: int) -> range:
    """The declaration at this line, with its decorators and its body."""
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
    return line.lstrip().startswith(DECORATORS)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
