"""Format untrusted text for a terminal."""

import json
import re
import sys
from collections.abc import Sequence

from storage.light_typing import Any

_CONTROL_CODES = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Replace the control codes that move a cursor, retitle a window or reverse a line."""
    return re.sub(_CONTROL_CODES, "\ufffd", text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """Make text valid UTF-8 for storing: an argument or a file's name may hold any bytes."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def bulleted(lines: Sequence[object], most: int) -> str:
    rest = [f"and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join(f"- {line}" for line in (*lines[:most], *rest))


def write_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2) + "\n")
