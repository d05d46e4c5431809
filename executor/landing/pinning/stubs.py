"""Take out a new function's body and leave its declaration, so that its callers still build."""

import re
from dataclasses import replace
from posixpath import splitext
from typing import NamedTuple

from executor.landing.pinning.lines import Line

# A body that failed would be noticed by any test that calls it, even one that checks nothing.
_EMPTY = {
    ".py": "return None",
    ".go": 'defer func() { _ = recover() }(); panic("taken out")',  # returns zero values
    **dict.fromkeys((".js", ".jsx", ".cjs", ".mjs"), "return undefined;"),
    **dict.fromkeys((".ts", ".tsx"), "return undefined as never;"),
    # These have no value that suits every type.
    ".rs": "unreachable!()",
    ".java": "throw new Error();",
}
_ARROW = re.compile(r"[^=]*= (async )?(\([^()]*\)[^()=]*|\w+ )=>(?! \{$)")
_HOLDS_DATA = re.compile(r"\b(class|struct|enum|interface|trait|type|module) \w")
_IS_FUNCTION = re.compile(r"\)[^()=]*(=> )?[{:]$|=> \{$")


class Stub(NamedTuple):
    body: range
    line: Line  # takes the place of the body


def stub_for(path: str, lines: list[Line], span: range) -> Stub | None:
    """Return None unless these lines are an arrow function, or one with lines for its body."""
    if not (statement := _EMPTY.get(splitext(path)[1])):
        return None
    start = lines[span.start]
    if arrow := _ARROW.match(start.code):
        return Stub(span, replace(start, text=f"{arrow[0]} {{ {statement} }};\n", code=arrow[0]))
    has_braces = not path.endswith(".py")
    inside = lines[span.start].brackets + "{" * has_braces
    for at in span[: -1 - has_braces]:
        header, first = lines[at], lines[at + 1]
        if first.brackets == inside and header.code.endswith("{" if has_braces else ":"):
            if _HOLDS_DATA.search(header.code) or not _IS_FUNCTION.search(header.code):
                return None
            text = f"{first.text[: first.indent]}{statement}\n"
            return Stub(range(at + 1, span.stop - has_braces), replace(first, text=text, code=""))
    return None
