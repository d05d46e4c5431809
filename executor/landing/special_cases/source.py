"""Tell the literals of a source file from its comments and its code, in any language.

This is no parser. It knows the two common styles of comment, and takes linear time.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from executor.landing.guard.languages import is_test_material
from storage.inputs import MEBIBYTE

LARGEST_FILE = MEBIBYTE // 2  # nobody writes a larger one by hand
LITERAL = r"\0\d+\0"  # what stands for a literal in `Source.code`

_NUMBER = r"(?<![\w.$])(?P<number>0[xX][\da-fA-F_]++|\d[\d_]*+(?:\.\d++)?)"
_STRING = r"""(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)?"""
_PREFIX = r"(?:\b[bru]{1,2}(?=[\"']))?"
_BLOCK = r"(?P<fence>\"\"\"|''')(?s:.*?)(?:(?P=fence)|\Z)"
_HASH = re.compile(rf"(?<![$\w{{])#.*|{_PREFIX}(?:{_BLOCK}|{_STRING})|{_NUMBER}")
_SLASH = re.compile(
    rf"(?<!\\)(?://.*|/\*(?s:.*?)(?:\*/|\Z))|{_BLOCK}|`(?P<raw>[^`]*+)`|{_STRING}|{_NUMBER}"
)
# The shell needs no quotes around what it compares with, or prints.
_BARE = r"(?:(?<== )|(?<=echo )|(?<=[ \t|])(?=[\w.-]++\)))(?P<bare>[A-Za-z][\w.-]*+)"
_SHELL = re.compile(rf"(?<!\S)#.*|{_STRING}|{_NUMBER}|{_BARE}")
_TOKENS = {
    r"\.(ba|z)?sh$": _SHELL,
    r"\.(pyx?|rb|exs?|p[lm]|[rR]|jl|nim|cr|ps1)$": _HASH,
    "": _SLASH,
}

_RUST_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*(pub\S* )?mod \w+ *\{", re.MULTILINE)


class Literal(NamedTuple):
    text: str  # as it is written, without quotes
    is_number: bool

    def __str__(self) -> str:
        return self.text if self.is_number else f'"{self.text}"'

    @property
    def key(self) -> str:
        """What is equal for two spellings of a value."""
        return self.text.replace("_", "") if self.is_number else self.text.lower()


class Source:
    """A file's code, with its comments left out and each literal replaced by a `LITERAL`."""

    def __init__(self, path: str, text: str) -> None:
        tokens = next(it for ending, it in _TOKENS.items() if re.search(ending, path))
        self.path = path
        self.literals: list[Literal] = []
        self.code = tokens.sub(self._replace, text.replace("\0", " "))
        self.lines = self.code.split("\n")
        self._line_ends = [it.start() for it in re.finditer("\n", self.code)]

    def line_at(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def literals_in(self, code: str) -> list[Literal]:
        return [self.literals[int(it.strip("\0"))] for it in re.findall(LITERAL, code)]

    def spelled(self, code: str) -> str:
        """Return a piece of the code with its literals back in, all in double quotes."""
        return re.sub(LITERAL, lambda it: str(self.literals_in(it[0])[0]), code)

    def _replace(self, token: re.Match[str]) -> str:
        kind = token.lastgroup
        if kind in (None, "fence") or "\n" in token[0]:
            return "\n" * token[0].count("\n")
        self.literals.append(Literal(token[kind], kind == "number"))
        return f"\0{len(self.literals) - 1}\0"


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test_material(path)


def code_and_tests(path: str, text: str) -> tuple[str, str]:
    """Split a file into its code and its tests. Either may be empty, and Rust may have both."""
    if is_test_material(path):
        return "", text
    tests = _RUST_TESTS.search(text) if path.endswith(".rs") else None
    return (text[: tests.start()], text[tests.start() :]) if tests else (text, "")
