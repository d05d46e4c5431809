"""Format untrusted text for a terminal."""

import json
import re
import sys
from collections.abc import Sequence
from json.encoder import encode_basestring_ascii as _quoted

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
    sys.stdout.write(_indented(value, "\n") + "\n")


def _indented(value: Any, margin: str) -> str:
    """Return `json.dumps(value, indent=2)` in half its time, which it spends on generators."""
    inner, lines = margin + "  ", []
    if isinstance(value, dict) and value:
        for key, it in value.items():
            name = _quoted(key if isinstance(key, str) else json.dumps(key))
            text = _quoted(it) if isinstance(it, str) else _indented(it, inner)
            lines.append(f"{inner}{name}: {text}")
        return "{" + ",".join(lines) + margin + "}"
    if isinstance(value, list | tuple) and value:
        for it in value:
            lines.append(inner + _indented(it, inner))
        return "[" + ",".join(lines) + margin + "]"
    return str(value) if type(value) is int else json.dumps(value)
