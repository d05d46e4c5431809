"""A file's bytes as numbered lines, and a line as an issue."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator

from storage.codec import decode, encode, repaired
from storage.errors import UnreadableFile
from storage.model import Issue

CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def numbered_lines(content: bytes, name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Only the newline byte ends one: titles may hold U+2028."""
    for number, raw in enumerate(content.removeprefix(BOM_UTF8).split(b"\n"), 1):
        try:
            line = raw.strip().decode()
        except UnicodeDecodeError:
            raise unreadable(name, number, "it is not UTF-8", "Save the file as UTF-8") from None
        if line:
            yield number, line


def read_line(line: str, name: str, number: int) -> Issue | None:
    """The line's issue, or None for the other records that Beads keeps in this file."""
    if line.startswith(CONFLICT_MARKERS):
        raise unreadable(name, number, "it is a git conflict marker", "Resolve the conflict")
    try:
        fields = json.loads(line)
        if not isinstance(fields, dict):
            raise ValueError("it is not a JSON object")
        if fields.get("_type", "issue") != "issue" or "_schema" in fields:
            return None
        issue = repaired(fields)
    except json.JSONDecodeError as error:
        raise unreadable(name, number, f"it is not JSON ({error.msg})") from None
    except ValueError as error:
        raise unreadable(name, number, str(error)) from None
    # Half a surrogate pair can be written in JSON, but not to a column.
    return decode(encode(issue)) if "\\ud" in line or "\\uD" in line else issue


def unreadable(
    name: str, number: int, cause: str, cure: str = "Mend or remove that line"
) -> UnreadableFile:
    return UnreadableFile(f"Cannot read line {number} of {name}: {cause}. {cure}; nothing changed.")
