"""Read and write `config.yaml`, which is committed, so every clone has it.

Every write reads the prefix, so that one setting is found without importing a YAML parser.
"""

import os
import re

from storage.inputs import Limit, read_file
from storage.workspace import Workspace

SETTINGS_FILE = Limit(1, "See that it holds settings and nothing else.")
_PREFIX_LINE = (
    r"""(?<![^\r\n\ufeff])["']?issue[-_]prefix["']?[ \t]*:[ \t]*"""
    r"""(?:(?:null|Null|NULL)(?!\S)|["']?)([\w.-]*)[^\r\n]*"""
)
PLAIN_STRING = r"(?i)(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][\w.-]*"  # to YAML


def read_prefix(workspace: Workspace) -> str:
    line = re.search(_PREFIX_LINE, _read(workspace.settings_file))
    return line[1].rstrip("-") if line else ""


def write_prefix(workspace: Workspace, prefix: str) -> None:
    """Set the prefix, and leave the other settings as they are."""
    from storage.files import replace_atomically

    # Needless quotes, of either kind, would fail some project's check of its formatting.
    value = prefix if re.fullmatch(PLAIN_STRING, prefix) else f'"{prefix}"'
    line = f"issue-prefix: {value}"
    text, replaced = re.subn(_PREFIX_LINE, line, _read(workspace.settings_file))
    if not replaced:
        text = f"{text.rstrip()}\n{line}\n".lstrip()
    replace_atomically(workspace.settings_file, os.fsencode(text))


def read_all(file: str) -> dict[str, str]:
    from storage.settings.document import values_in

    return values_in(_read(file))


def write_all(file: str, values: dict[str, str]) -> None:
    """Change these settings, and leave the others as they are. An empty value removes one."""
    from storage.files import replace_atomically
    from storage.settings.document import with_value

    text = _read(file)
    for key, value in values.items():
        text = with_value(text, key, value)
    replace_atomically(file, os.fsencode(text))


def _read(file: str) -> str:
    try:
        return os.fsdecode(read_file(file, SETTINGS_FILE))
    except FileNotFoundError:
        return ""
