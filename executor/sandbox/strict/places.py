"""Find where a program looks for something that is usually in the home folder."""

import os
from collections.abc import Mapping
from pathlib import Path

MOVED_BY = {
    ".cache": "XDG_CACHE_HOME",
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".local/state": "XDG_STATE_HOME",
    ".cargo": "CARGO_HOME",
    ".gradle": "GRADLE_USER_HOME",
    ".hex": "HEX_HOME",
    ".npmrc": "NPM_CONFIG_USERCONFIG",
    ".pip/pip.conf": "PIP_CONFIG_FILE",
    ".config/uv/uv.toml": "UV_CONFIG_FILE",
    "go": "GOPATH",
    ".claude": "CLAUDE_CONFIG_DIR",
    ".codex": "CODEX_HOME",
    ".config/opencode": "OPENCODE_CONFIG_DIR",
}


def place_of(name: str, variables: Mapping[str, str]) -> Path:
    """Return the path of `~/name`, or the one that a variable has moved it to."""
    home, path = Path(variables.get("HOME") or Path.home()), Path(name)
    for usual in (path, *path.parents):
        variable = MOVED_BY.get(str(usual), "")
        moved = variables.get(variable) or variables.get(variable.lower(), "")
        if os.path.isabs(moved):
            path = Path(moved.split(os.pathsep)[0], path.relative_to(usual))
            break
    # The home may be behind a link, and a mount needs the real path.
    return home.resolve() / (path.relative_to(home) if path.is_relative_to(home) else path)
