"""Split a file's bytes into numbered lines, and parse a line into an issue."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from io import BytesIO

from storage.codec import MAX_LINE_BYTES, TOO_LONG, decode, encode, parse, repaired
from storage.errors import UnreadableFile
from storage.light_typing import Any
from storage.model import Issue

CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
LEADING_ID = re.compile(rb'\{(?:"_type":"issue",)?"id": ?"([^"\\]+)"').match

Line = tuple[int, str]
# Yields the items of a long job, which the text names, and may show its progress.
Progress = Callable[[Collection[Any], str], Iterable[Any]]


def unwatched(items: Collection[Any], _job: str) -> Iterable[Any]:
    return items


def numbered_lines(content: bytes, name: str) -> Iterator[Line]:
    """Yield the lines that are not blank. Only a newline byte ends one: titles may hold U+2028."""
    for number, raw in enumerate(BytesIO(content.removeprefix(BOM_UTF8)), 1):
        if len(raw := raw.strip()) > MAX_LINE_BYTES:
            raise unreadable(name, number, f"it is {TOO_LONG}")
        try:
            line = raw.decode()
        except UnicodeDecodeError:
            raise unreadable(name, number, "it is not UTF-8", "Save the file as UTF-8") from None
        if line:
            yield number, line


def raw_lines(content: bytes) -> tuple[bytes, list[bytes], bytes]:
    """Split a file for rewriting: its byte order mark, its lines, and the CR a new line needs."""
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    lines = content.removeprefix(mark).split(b"\n")
    if not lines[-1]:
        lines.pop()
    return mark, lines, b"\r" if lines and lines[0].endswith(b"\r") else b""


def read_line(line: str, name: str, number: int) -> Issue | None:
    """Return the line's issue, or None for the other records that Beads keeps in this file."""
    try:
        fields = parse(line)
        if str(fields.get("_type") or "issue").lower() != "issue" or "_schema" in fields:
            return None
        issue = repaired(fields)
    except json.JSONDecodeError as error:
        if line.startswith(CONFLICT_MARKERS):
            hint = "In the tracker's own file, `bd doctor --fix` merges the two sides"
            raise unreadable(name, number, "it is a git conflict marker", hint) from None
        cause = f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise unreadable(name, number, cause, "Each line must be one whole object") from None
    except ValueError as error:
        raise unreadable(name, number, str(error)) from None
    # Half a surrogate pair can be written in JSON, but not to a column.
    may_have_half = "\\" in line and ("\\ud" in line or "\\uD" in line)  # the first is quickest
    return decode(encode(issue)) if may_have_half else issue


def readable_issues(lines: Iterable[str]) -> Iterator[tuple[Issue, str]]:
    """Yield each issue with its line, skipping bad lines. The import is what reports those."""
    for line in lines:
        with suppress(UnreadableFile):
            if issue := read_line(line, "", 0):
                yield issue, line


def lines_by_id(
    raws: Iterable[bytes], ids: Container[str], known: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return these issues' lines, skipping bad ones. `known` maps lines read before to ids."""
    found = {}
    for raw in raws:
        if (leading := LEADING_ID(raw)) and leading[1].decode(errors="replace").strip() not in ids:
            continue
        line = raw.removeprefix(BOM_UTF8).strip().decode(errors="replace")
        if known and line in known:
            found[known[line]] = line
        else:
            found |= {issue.id: line for issue, _ in readable_issues([line]) if issue.id in ids}
    return found


def unreadable(
    name: str, number: int, cause: str, cure: str = "Fix or remove that line"
) -> UnreadableFile:
    return UnreadableFile(f"Cannot read line {number} of {name}: {cause}. {cure}; nothing changed.")
