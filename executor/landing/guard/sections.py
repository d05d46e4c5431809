"""Read one section of a configuration file."""

import configparser
import json
import tomllib
from typing import Any

UNREADABLE = "unreadable"


def section(path: str, text: str, name: str) -> Any:
    """Return the value under a dotted name, or `UNREADABLE` if the file does not parse."""
    if not text:
        return None
    try:
        if path.endswith((".cfg", ".ini")):
            return _ini_sections(text, name)
        value = json.loads(text) if path.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError, configparser.Error):
        return UNREADABLE
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _ini_sections(text: str, prefix: str) -> dict[str, dict[str, str]] | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser if name.startswith(prefix)} or None
