"""Turn one file's patch into numbered, coloured lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from executor.reports.syntax import coloured
from storage.model import Json
from storage.terminal import printable

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


class Line(NamedTuple):
    sign: str  # "+", "-" or " "; "@" where lines are left out; a backslash for git's remark
    old: int | None
    new: int | None
    text: str


def parse(patch: str) -> Iterator[Line]:
    old = new = None
    for row in patch.split("\n"):
        sign, text = row[:1] or " ", printable(re.sub(r"\r$", "␍", row[1:]))
        if hunk := _HUNK.match(row):
            old, new = map(int, hunk.groups())
            if max(old, new) > 1:
                yield Line("@", None, None, f"@{text}")
        elif sign not in "+- \\":  # a file that becomes a link has a second header
            old = new = None
        elif old is not None and new is not None:
            in_old, in_new = sign in "- ", sign in "+ "
            yield Line(sign, old if in_old else None, new if in_new else None, text)
            old, new = old + in_old, new + in_new


def with_colours(path: str, lines: list[Line]) -> list[Json]:
    """Colour each side as a whole, so that a string or a comment can span lines."""
    before, after = [it for it in lines if it.old], [it for it in lines if it.new]
    pieces = {
        line: found
        for side in (before, after)
        for line, found in zip(side, coloured(path, [it.text for it in side]), strict=True)
    }
    return [
        {"sign": it.sign, "old": it.old, "new": it.new, "pieces": pieces.get(it, [("", it.text)])}
        for it in lines
    ]
