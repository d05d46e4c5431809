"""Warn if set-up would use a different Python version from the project's own environment."""

import os
import re

from executor.project.repository import Repository
from executor.sandbox.python.interpreters import interpreters

FROM_PATH = re.compile(r"(?<![\w./-])python3 -m venv\b")


def version_warnings(project: Repository, setup: str | None) -> list[str]:
    """Return the warnings. The usual cause is a shell in which the environment is not active."""
    if not FROM_PATH.search(setup or "") or "PATH" in project.settings.sandbox.env:
        return []
    on_path = (it for it in interpreters(project) if it.reached_by in os.get_exec_path())
    environments = (marker.parent for marker in sorted(project.root.glob("*/pyvenv.cfg")))
    own = {library.name: it.name for it in environments for library in it.glob("lib/python3.*")}
    if not (python := next(on_path, None)) or python.versioned_name in own:
        return []
    return [
        f"Your {folder}/ has {version}, but set-up will use {python.versioned_name}, the `python3` "
        f"on PATH. Activate {folder}/ first, or name {version} in `setup` in vc.toml."
        for version, folder in own.items()
    ]
