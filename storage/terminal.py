"""Putting other people's text on a terminal, as text."""

import json
import re
import sys
from typing import Any

_CONTROL_CODES = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text without the codes that move a cursor, retitle a window or reverse a line."""
    return re.sub(_CONTROL_CODES, "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def write_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2) + "\n")
