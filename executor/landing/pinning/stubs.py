"""Take out a new function's body and leave its declaration, so that its callers still build."""

import re
from dataclasses import replace
from posixpath import splitext
from typing import NamedTuple

from executor.landing.pinning.lines import Line

_FAIL = {
    ".py": "raise AssertionError",
    ".go": 'panic("taken out")',
    ".rs": "unreachable!()",
    **dict.fromkeys((".java", ".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx"), "throw new Error();"),
}
_HOLDS_DATA = re.compile(r"\b(class|struct|enum|interface|trait|type|module) \w")
_IS_FUNCTION = re.compile(r"\)[^()=]*(=> )?[{:]$|=> \{$")


class Stub(NamedTuple):
    body: range
    line: Line  # fails when it is reached


def stub_for(path: str, lines: list[Line], span: range) -> Stub | None:
    """Return None unless these lines are a function, with a body on lines of its own."""
    if not (statement := _FAIL.get(splitext(path)[1])):
        return None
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
