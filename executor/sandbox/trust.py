"""Extend to a sandbox the trust that the user gave the checkout in direnv and mise.

Both key it by path. It is passed in variables, so their own records are never written to, and a
person's shell that enters a sandbox trusts nothing there.
"""

import json
import os
import re
import shutil
import tomllib
from pathlib import Path

from executor.process.helpers import ask
from executor.project.repository import Repository
from executor.sandbox.record import Record
from executor.sandbox.removal import remove

DIRENV_FILES = (":(glob)**/.envrc",)
DIRENV_ALLOWS = re.compile(r"^Found RC allowed (true|0)$", re.MULTILINE)  # 0 since direnv 2.33
DIRENV_SETTINGS = ("direnv.toml", "config.toml")
MISE_FILES = (":(glob)**/mise*.toml", ":(glob)**/.mise*.toml")
MISE_ROOT_FILES = (".tool-versions", "mise.local.toml", ".mise", "mise", ".config/mise")
MISE_TRUSTS = "MISE_TRUSTED_CONFIG_PATHS"


def trust_variables(project: Repository, record: Record) -> dict[str, str]:
    return _for_direnv(project, record) | _for_mise(project, record)


def _for_direnv(project: Repository, record: Record) -> dict[str, str]:
    if not shutil.which("direnv"):
        return {}
    root, allowed, status = project.installed_root, [], ""
    for path in {".envrc", *project.git.entries("ls-files", "--", *DIRENV_FILES)}:
        if (root / path).is_file():
            status = ask(["direnv", "status"], cwd=(root / path).parent).stdout
            allowed += [str(record.worktree / path)] if DIRENV_ALLOWS.search(status) else []
    if not (allowed and (own := re.search(r"^DIRENV_CONFIG (.+)$", status, re.MULTILINE))):
        return {}
    folder = Path(record.folder, ".direnv-config")
    _write_direnv_config(Path(own[1]), folder, allowed)
    return {"DIRENV_CONFIG": str(folder)}


def _write_direnv_config(own: Path, folder: Path, allowed: list[str]) -> None:
    """Make a configuration that is the user's own, but also allows these files."""
    remove(folder)
    folder.mkdir()
    for entry in own.glob("*"):
        if entry.name not in DIRENV_SETTINGS:
            (folder / entry.name).symlink_to(entry)
    texts = (file.read_text() for name in DIRENV_SETTINGS if (file := own / name).is_file())
    settings = tomllib.loads(next(texts, ""))
    settings.setdefault("whitelist", {}).setdefault("exact", []).extend(allowed)
    lines = [f"{key} = {_as_toml(value)}\n" for key, value in settings.items()]
    (folder / DIRENV_SETTINGS[0]).write_text("".join(lines))


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_as_toml(it)}" for key, it in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _for_mise(project: Repository, record: Record) -> dict[str, str]:
    if not shutil.which("mise"):
        return {}
    root = project.installed_root
    tracked = project.git.entries("ls-files", "--", *MISE_FILES)
    files = (root / path for path in tracked)
    folders = {file.parent for file in files if file.exists()}
    folders |= {root for name in MISE_ROOT_FILES if (root / name).exists()}
    said = "".join(ask(["mise", "trust", "--show"], cwd=folder).stdout for folder in folders)
    if {line.rpartition(": ")[2] for line in said.splitlines()} != {"trusted"}:
        return {}
    paths = filter(None, (os.environ.get(MISE_TRUSTS), record.folder))
    return {MISE_TRUSTS: os.pathsep.join(paths)}
