"""Find the definitions, imports and inline tests among a file's lines, in any usual language.

This is a guess from patterns. A wrong one gives parts that are larger, or that do not build.
"""

import re
from typing import NamedTuple

from executor.landing.pinning.lines import Line, read_lines

IMPORTS, TESTS = "(imports)", "(tests)"
_MODIFIERS = r"((export|default|pub(\(\w+\))?|async|static|public|private|protected|unsafe) )*"
_CONTAINER = re.compile(rf"{_MODIFIERS}(class|module|trait|interface|struct|enum) (?P<name>\w+)")
_FUNCTION = re.compile(
    rf"{_MODIFIERS}(def|function\*?|func( \([^()]*\))?|(const )?fn|fun|sub|type) (?P<name>\w+)"
)
_METHOD = re.compile(
    r"(?!(if|else|for|foreach|while|switch|catch|return|match|with|using|try|do)\b)"
    r"([\w<>\[\],*&:]+ ){0,6}[*&#]?(?P<name>\w+) ?\([^()]*\)[^(){=]*\{"
)
VARIABLE = re.compile(
    rf"{_MODIFIERS}((const|let|var|val|local|mut) )*((module\.)?exports\.)?"
    r"(?P<name>\w+) ?(:[^=]*)?=(?!=)"
)
_IMPORT = re.compile(
    r"(import|using|require|require_relative|package|(pub )?use)[ ({'\"]|from \S+ import\b"
    r"|#\s?include\b|(pub )?mod \w+;|(const|let|var) [^=]*= require\(|__all__\b|export [{*]"
    r"|module\.exports = \{[^(]*$"
)
_DECORATOR = ("@", "#[")
_CLOSES = re.compile(r"[{)\]}]|end\b")


class Definition(NamedTuple):
    name: str
    owner: str  # the name with those of the classes around it
    span: range


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self.head, self.lines = read_lines(path, f"{text}\n" if text else "")
        self.definitions: list[Definition] = []
        self.owners = [""] * len(self.lines)  # of each line: a definition's, IMPORTS or TESTS
        self._read(range(len(self.lines)), "")
        self.indexes: dict[str, list[int]] = {}  # of each owner's lines
        for at, owner in enumerate(self.owners):
            self.indexes.setdefault(owner, []).append(at)

    def _read(self, span: range, container: str) -> None:
        """Read the statements of a file or a class. What a function holds belongs to it."""
        at = start = span.start
        while at < span.stop:
            line = self.lines[at]
            if line.code.startswith("#[cfg(test)]") and at + 1 < span.stop:
                at = self._assign(start, self._end_of(at + 1, span.stop), TESTS)
            elif line.code.startswith(_DECORATOR):
                at = self._end_of(at, span.stop)
                continue
            elif not container and not line.indent and _IMPORT.match(line.code):
                at = self._assign(start, self._end_of(at, span.stop), IMPORTS)
            elif name := _name_defined(line):
                body, owner = at + 1, f"{container}.{name}"
                at = self._assign(start, self._end_of(at, span.stop), owner)
                self.definitions.append(Definition(name, owner, range(start, at)))
                if _CONTAINER.match(line.code) and not container:
                    self._read(range(body, at), owner)
            else:
                at += 1
            start = at

    def _assign(self, start: int, end: int, owner: str) -> int:
        self.owners[start:end] = [owner] * (end - start)
        return end

    def _end_of(self, start: int, limit: int) -> int:
        first = self.lines[start]
        for at in range(start + 1, limit):
            line = self.lines[at]
            is_open = line.is_in_string or len(line.brackets) > len(first.brackets)
            is_closing = line.indent == first.indent and _CLOSES.match(line.code)
            if not (is_open or is_closing or line.indent > first.indent):
                return at
        return limit


def _name_defined(line: Line) -> str | None:
    patterns = [_CONTAINER, _FUNCTION, _METHOD, *([] if line.indent else [VARIABLE])]
    found = next(filter(None, (pattern.match(line.code) for pattern in patterns)), None)
    return found["name"] if found and not line.is_in_string else None
