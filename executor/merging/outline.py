"""Read a changelog as headings and entries, in Markdown, reStructuredText or plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

_VERSION = r"(?i:\[?(?:(?:version|release) +|v)?\d+[.-]\d+|\[?unreleased\b|\S+ \(\d+\.\d+)"
_RULE = r"(?:={3,}|-{3,}|~{3,}|\^{3,}|\*{3,}|\+{3,})[ \r]*\n"
_BULLET = r"(?:[-*+]|\d+[.)])[ \t]"
# A bullet goes on through deeper lines, and through plain ones that follow without a blank line.
_BLOCK = re.compile(
    rf"""(?P<gap>(?:[ \t\r]*\n)*+)
    (?P<text>
        (?P<indent>[ \t]*){_BULLET}.*\n
            (?: (?:[ \t\r]*\n)*+ (?P=indent)[ \t]+\S.*\n
              | (?![ \t]*{_BULLET}|\#|{_VERSION}|.*\n{_RULE})[ \t]*\S.*\n )*+
      | (?P<hashes>\#+|=+(?=[ ]))[ ]?.*\n
      | (?:{_RULE})?.+\n(?P<rule>{_RULE})
      | (?P<version>{_VERSION}).*\n
      | (?P<label>\S.*:|\*\*.+\*\*)[ \r]*\n
      | .+\n
    )""",
    re.VERBOSE,
)
_VERSION_LEVEL, _LABEL_LEVEL = 98, 99  # below any heading that is marked up as one


class Kind(Enum):
    HEADING = auto()
    BULLET = auto()
    LINE = auto()


@dataclass(frozen=True)
class Block:
    """A heading or an entry. Blocks are equal if they say the same under the same headings."""

    kind: Kind
    under: tuple[str, ...]
    words: str
    repeat: int  # how often the same has stood there before
    gap: str = field(compare=False)  # the blank lines above it
    text: str = field(compare=False)

    def is_within(self, headings: tuple[str, ...]) -> bool:
        return self.under[: len(headings)] == headings

    def heads(self, other: "Block") -> bool:
        return self.kind is Kind.HEADING and other.is_within((*self.under, self.words))


def outline(changelog: str) -> list[Block]:
    ending = changelog[len(changelog.rstrip()) :].partition("\n")[0]  # such as a carriage return
    return list(_blocks(f"{changelog.rstrip()}{ending}\n")) if changelog.strip() else []


def _blocks(changelog: str) -> Iterator[Block]:
    headings: dict[int, str] = {}
    rules: list[str] = []
    seen: Counter[tuple[tuple[str, ...], str]] = Counter()
    for found in _BLOCK.finditer(changelog):
        level, words = _level(found, rules), found["text"].strip()
        kind = Kind.HEADING if level else Kind.LINE if found["indent"] is None else Kind.BULLET
        if level:
            headings = {above: title for above, title in headings.items() if above < level}
        under = tuple(headings.values())
        yield Block(kind, under, words, seen[under, words], found["gap"], found["text"])
        seen[under, words] += 1
        if level:
            headings[level] = words


def _level(found: re.Match[str], rules: list[str]) -> int:
    """Return a heading's depth, or 0 for an entry. Underlines rank in the order of first use."""
    if found["hashes"]:
        return len(found["hashes"])
    if found["rule"]:
        if (style := found["rule"][0]) not in rules:
            rules.append(style)
        return rules.index(style) + 1
    return _VERSION_LEVEL if found["version"] else _LABEL_LEVEL if found["label"] else 0
