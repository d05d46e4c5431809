"""Read and write the id prefix in `config.yaml`, which is committed, so every clone has it."""

import os
import re

from storage.inputs import Limit, read_file
from storage.workspace import Workspace

SETTINGS_FILE = Limit(1, "See that it holds settings and nothing else.")
_PREFIX_LINE = r"""(?m)^\ufeff?issue[-_]prefix:[ \t]*["']?([\w.-]*)[^\r\n]*"""
_PLAIN_STRING = r"(?i)(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][\w.-]*"  # to YAML


def read_prefix(workspace: Workspace) -> str:
    line = re.search(_PREFIX_LINE, _read(workspace))
    return line[1].rstrip("-") if line else ""


def write_prefix(workspace: Workspace, prefix: str) -> None:
    """Set the prefix, and leave the other settings as they are."""
    from storage.files import replace_atomically

    # Needless quotes, of either kind, would fail some project's check of its formatting.
    value = prefix if re.fullmatch(_PLAIN_STRING, prefix) else f'"{prefix}"'
    line = f"issue-prefix: {value}"
    text, replaced = re.subn(_PREFIX_LINE, line, _read(workspace))
    if not replaced:
        text = f"{text.rstrip()}\n{line}\n".lstrip()
    replace_atomically(workspace.settings_file, os.fsencode(text))


def _read(workspace: Workspace) -> str:
    try:
        return os.fsdecode(read_file(workspace.settings_file, SETTINGS_FILE))
    except FileNotFoundError:
        return ""
