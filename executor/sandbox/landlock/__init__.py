"""Keep a command from writing to the user's repository where bubblewrap is refused.

Landlock needs no namespace. It cannot mount or hide anything, nor forbid a change of mode.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from executor.process.helpers import NoAnswer, ask
from executor.process.running import Command
from executor.project import Project
from executor.sandbox.bubblewrap import START, must_stay_writable, read_only_paths
from executor.sandbox.landlock.git_view import redirected_git
from executor.sandbox.private_git import SUBMODULES
from executor.sandbox.record import Record
from executor.sandbox.tracker_watch import watching_the_tracker
from executor.sandbox.watch import is_sandbox, watching
from executor.sandbox.worktree import Worktree

LAUNCHER = Path(__file__).with_name("launcher.py")
FOLDERS_IN_HOME = {  # what each program makes on its first use
    "sh": (".cache", ".config", ".local/share"),
    "claude": (".claude",),
    "codex": (".codex",),
    "gemini": (".gemini",),
    "opencode": (".local/state/opencode",),
    "npm": (".npm",),
    "yarn": (".yarn",),
    "bun": (".bun",),
    "cargo": (".cargo",),
    "go": ("go",),
    "java": (".m2", ".gradle"),
    "bundle": (".bundle",),
    "dotnet": (".dotnet", ".nuget"),
    "mix": (".mix", ".hex"),
}


@contextmanager
def under_landlock(
    project: Project, record: Record, command: Command, *, read_only: bool
) -> Iterator[Command]:
    """Confine the command. The checkout is watched too, since its modes can still be changed."""
    worktree = Worktree(project, record)
    rules = _rules(project, worktree, read_only=read_only)
    if _is_closed(Path.home(), rules):
        _make_usual_folders(command.env.get("PATH"))
    with (
        watching_the_tracker(project, record, command.log),
        watching(project, record, command.log, "a command"),
        redirected_git(project.git_dir, record, worktree),
    ):
        yield replace(command, argv=restricted(command.argv, rules))


def restricted(argv: Sequence[str], rules: Mapping[Path, bool]) -> list[str]:
    """Wrap `argv` so that it cannot write to the paths that `rules` maps to False."""
    real = {str(path.resolve()): is_writable for path, is_writable in rules.items()}
    return [sys.executable, "-I", "-S", str(LAUNCHER), json.dumps(real), *START, *argv]


@cache
def why_unavailable() -> str | None:
    """Return why Landlock cannot be used on this machine, or None if it can."""
    with suppress(NoAnswer):
        if sys.platform == "linux" and ask(restricted(["true"], {})).returncode == 0:
            return None
    return "Landlock needs Linux 6.2 or newer, with it turned on"


def _rules(project: Project, worktree: Worktree, *, read_only: bool) -> dict[Path, bool]:
    rules = {it: False for it in read_only_paths(project, worktree.siblings) if not is_sandbox(it)}
    # Other sandboxes are not worth closing the home or the temp folder for.
    usual = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    still_open = [folder for folder in usual if not _is_closed(folder, rules)]
    around = (folder.parent.resolve() for folder in worktree.own_folders)
    shared = [it for it in around if not any(map(it.is_relative_to, still_open))]
    rules |= {folder: False for folder in shared if not must_stay_writable(folder)}
    rules |= dict.fromkeys([*worktree.own_folders, worktree.git_dir / SUBMODULES], True)
    return rules | ({worktree.path: False} if read_only else {})


def _is_closed(folder: Path, rules: Mapping[Path, bool]) -> bool:
    """Whether nothing can be made directly in it: that right would reach all that lies below."""
    return any(path.is_relative_to(folder.resolve()) for path in rules if not rules[path])


def _make_usual_folders(search_path: str | None) -> None:
    for program, names in FOLDERS_IN_HOME.items():
        for name in names if shutil.which(program, path=search_path) else ():
            with suppress(OSError):  # then the program cannot either, and says so if it matters
                (Path.home() / name).mkdir(parents=True, exist_ok=True)
