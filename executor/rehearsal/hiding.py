"""Choose what confinement hides from a rehearsal's commands: wherever the later code may be."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import executor
from executor.project.repository import Original, Repository
from executor.rehearsal.folders import home_of_rehearsals
from executor.sandbox import environment
from executor.sandbox.hooks import find_hooks
from executor.sandbox.lifecycle import own_sandbox_root
from executor.sandbox.python.interpreters import interpreters
from executor.sandbox.strict.toolchains import OUR_CODE
from storage.errors import NoTracker
from storage.workspace import checkouts, find_workspace

_WORD = re.compile(r"""[^\s"'=:;&|()<>`]+""")
_QUOTED = re.compile(r"""(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')""")


def original_of(user: Repository) -> Original:
    hidden = {path.resolve() for path in _places_of_later_code(user)}
    hidden -= {Path.home().resolve(), *Path.home().resolve().parents}  # logins and caches are there
    tools = {_with_its_environment(path) for path in _tools(user) if os.path.exists(path)}
    spared = {path for path in tools - hidden if not hidden.isdisjoint(path.parents)}
    return Original(user.root, frozenset(hidden), frozenset(spared))


def words_of(command: str) -> set[str]:
    """Return whatever could be a path in a shell command, or in a list such as PATH."""
    found = {*_WORD.findall(command), *_QUOTED.findall(command), *command.split(os.pathsep)}
    return {os.path.expanduser(os.path.expandvars(word)) for word in found}


def agent_commands(user: Repository) -> list[str]:
    agents = user.settings.agents.values()
    return [text for agent in agents for text in (agent.command or "", *agent.args)]


def _places_of_later_code(user: Repository) -> Iterator[Path]:
    yield from (user.root, user.git_dir, own_sandbox_root(user), home_of_rehearsals(user))
    yield from map(Path, checkouts.worktrees(str(user.git_dir)))
    with suppress(NoTracker):
        yield Path(find_workspace(str(user.home)).folder)


def _tools(user: Repository) -> Iterator[Path]:
    """Yield what commands need: vc, Python, and what the settings, hooks and variables name."""
    yield from (Path(executor.__file__).parents[1] / name for name in OUR_CODE)
    yield from (Path(sys.prefix), *(python.prefix for python in interpreters(user)))
    sandbox, hooks = user.settings.sandbox, find_hooks(user)
    scripts = (user.root / hooks.folder / name for name in hooks.present(user.root))
    texts = [
        *agent_commands(user),
        *(gate.run for gate in user.settings.gates or ()),
        *(sandbox.setup or "", sandbox.teardown or "", *sandbox.env.values()),
        *(script.read_text(errors="replace") for script in scripts),
        *(environment.inherited(sandbox.pass_env) | {"PWD": "", "OLDPWD": ""}).values(),
    ]
    words = {word for text in texts for word in words_of(text) if "\0" not in word}
    found = (word if os.sep in word else shutil.which(word) for word in words)
    yield from (Path(path) for path in found if path and os.path.isabs(path))


def _with_its_environment(path: Path) -> Path:
    """Return the real path or, for a part of an installation, the whole of that."""
    for folder in reversed(path.parents):
        marks = (folder / "pyvenv.cfg", folder / "conda-meta")
        if folder.name == "node_modules" or any(map(os.path.exists, marks)):
            return folder.resolve()
    return path.resolve()
