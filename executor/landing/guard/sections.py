"""Read one section of a configuration file."""

import configparser
import json
import re
import tomllib
from typing import Any

UNREADABLE = "unreadable"
# Deno allows comments and trailing commas. A string is matched first, so that it stays whole.
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


def section(path: str, text: str, name: str) -> Any:
    """Return the value under a dotted name, or `UNREADABLE` if the file does not parse."""
    if not text:
        return None
    try:
        if path.endswith((".cfg", ".ini")):
            return _ini_sections(text, name)
        if path.endswith(("deno.json", ".jsonc")):
            text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))
        value = json.loads(text) if path.endswith((".json", ".jsonc")) else tomllib.loads(text)
    except (ValueError, RecursionError, configparser.Error):
        return UNREADABLE
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _ini_sections(text: str, prefix: str) -> dict[str, dict[str, str]] | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser if name.startswith(prefix)} or None
