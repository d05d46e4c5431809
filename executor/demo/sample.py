"""Create the sample project: its files, its tracker and its first commit."""

import json
import os
import sys
import tomllib
from importlib.resources import files
from pathlib import Path

from executor.agents.registry import AgentRegistry
from executor.configuration.load import FILE_NAME
from executor.configuration.settings import Settings
from executor.project import Project, open_project
from storage import transfer
from storage.git import Git
from storage.model import Json
from storage.session import Session
from storage.tracker import filing
from storage.workspace import FOLDER, Workspace

FIXER = "ruff"
AUTHOR = "vc demo"
CONFIG = """\
agent = {agent}

[agents.ruff]
kind = "command"
command = '"$PYTHON" fixer.py'

[[gates]]
name = "tests"
run = "./test"

[sandbox]
env = {{ PYTHON = {python} }}  # it has ruff, so nothing needs installing
"""
# The user may have no identity, or signing, hooks and ignore rules meant for their own projects.
GIT_SETTINGS = {
    "user.name": AUTHOR,
    "user.email": "demo@example.invalid",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
    "core.excludesFile": os.devnull,
}
TRACKER_VARIABLES = ("BEADS_DIR", "BEADS_DB")
ONE_TRY = {"max_attempts": 1, "repairs": 0}


def find_agent(name: str) -> str:
    """Return the agent's canonical name. Raise `UsageError` if it cannot be started."""
    return AgentRegistry(Settings.model_validate(tomllib.loads(_config(name)))).default.name


def make_sample(folder: Path, agent: str) -> Project:
    for name in TRACKER_VARIABLES:  # they would aim the demo at the user's own tracker
        os.environ.pop(name, None)
    sample = tomllib.loads(_resource("sample.toml"))
    git = Git(folder)
    git("init", "--initial-branch=main", "--template=")
    for name, value in GIT_SETTINGS.items():
        git("config", name, value)
    _write(folder, sample["files"] | {"fixer.py": _resource("fixer.py"), FILE_NAME: _config(agent)})
    _make_tracker(Workspace(str(folder / FOLDER)), sample["issues"])
    git("add", "--all")
    git("commit", "--message", "Open the shop")
    # Asked again, ruff would only make the same change again.
    return open_project(ONE_TRY if agent == FIXER else None, folder, pooled=True)


def _write(folder: Path, contents: dict[str, str]) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
        if content.startswith("#!"):
            (folder / name).chmod(0o755)


def _make_tracker(workspace: Workspace, issues: list[Json]) -> None:
    transfer.initialise(workspace, "shop")
    with Session(workspace).writing() as db:
        for issue in issues:
            filing.file_issue(db, actor=AUTHOR, **issue)


def _config(agent: str) -> str:
    agent, python = (json.dumps(text, ensure_ascii=False) for text in (agent, sys.executable))
    return CONFIG.format(agent=agent, python=python)


def _resource(name: str) -> str:
    return files("executor.demo").joinpath(name).read_text(encoding="utf-8")
