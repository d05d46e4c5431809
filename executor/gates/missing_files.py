"""Guess which of the checkout's ignored files a failed gate needs. Only their names are read."""

import os
import re
from pathlib import PurePosixPath

from executor.configuration.settings import GateSettings
from executor.gates.verdict import Failure
from executor.process.output import end_of
from executor.sandbox.artefacts import INSTALLED
from executor.sandbox.sandbox import Sandbox
from storage.git import Git
from storage.workspace import FOLDER

ENV_FILES = (".env", ".env.*", "*.env", ".envrc", ".dev.vars")
NEVER_COPIED = {FOLDER, "__pycache__", *INSTALLED}
PATH_LIKE = re.compile(r"[\w./@+-]*\w")
LOG_BYTES = 256 << 10


def probably_missed(sandbox: Sandbox, failure: Failure) -> list[str]:
    """Return the files that the gate probably lacked, or none once the user has set `copy`."""
    project, gate = sandbox.project, failure.gate
    if project.settings.sandbox.copied is not None or not (gate and failure.log):
        return []
    named = paths_named(sandbox, gate, f"{gate.run}\n{end_of(failure.log, LOG_BYTES)}")
    ignored = _ignored(project.git)
    folders = tuple(path for path in ignored if path.endswith("/"))
    suspects = {path for path in named if path.startswith(folders)}
    suspects |= {path for path in ignored if path in named or _is_suspect(path, named)}
    return sorted(
        path
        for path in suspects
        if NEVER_COPIED.isdisjoint(path.split("/"))
        and os.path.isfile(project.root / path)
        and not os.path.lexists(sandbox.path / path)  # copied in, or the gate's own output
    )


def paths_named(sandbox: Sandbox, gate: GateSettings, text: str) -> set[str]:
    """Return each word of the text as a path from the top, and from the gate's folder."""
    words = set(PATH_LIKE.findall(text.replace(f"{sandbox.path}/", "")))
    return {os.path.normpath(f"{start}/{word}") for word in words for start in (".", gate.cwd)}


def ignored_env_files(git: Git) -> list[str]:
    """Return ignored files such as `.env`. A folder of that name is a virtual environment."""
    return [path for path in _ignored(git) if is_env_file(path) and not path.endswith("/")]


def is_env_file(path: str) -> bool:
    return any(map(PurePosixPath(path).match, ENV_FILES))


def _ignored(git: Git) -> list[str]:
    return git.entries("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")


def _is_suspect(path: str, named: set[str]) -> bool:
    file = PurePosixPath(path)
    return is_env_file(path) or (bool(file.suffix) and file.name in named)
