"""Find where a program looks for something that is usually in the home folder."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

MOVED_BY = {  # the first that applies wins
    ".config/uv/uv.toml": "UV_CONFIG_FILE",
    ".config/opencode": "OPENCODE_CONFIG_DIR",
    ".cache": "XDG_CACHE_HOME",
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".local/state": "XDG_STATE_HOME",
    ".cargo": "CARGO_HOME",
    ".gradle": "GRADLE_USER_HOME",
    ".hex": "HEX_HOME",
    ".npmrc": "NPM_CONFIG_USERCONFIG",
    ".pip/pip.conf": "PIP_CONFIG_FILE",
    "go": "GOPATH",
    ".claude": "CLAUDE_CONFIG_DIR",
    ".codex": "CODEX_HOME",
}


def place_of(name: str, variables: Mapping[str, str]) -> Path:
    """Return the path of `~/name`, or the one that a variable has moved it to."""
    for usual, variable in MOVED_BY.items():
        if f"{name}/".startswith(f"{usual}/"):
            moved = variables.get(variable) or variables.get(variable.lower(), "")
            if os.path.isabs(moved):
                name = moved.split(os.pathsep)[0] + name.removeprefix(usual)
                break
    return _in_real_home(variables.get("HOME") or str(Path.home()), name)


@cache
def _in_real_home(home: str, name: str) -> Path:
    """The home may be behind a link, and a mount needs the real path."""
    path = Path(home, name)
    return Path(home).resolve() / path.relative_to(home) if path.is_relative_to(home) else path
