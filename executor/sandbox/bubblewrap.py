"""Confine a command with bubblewrap, which mounts the user's repository read-only."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

from executor.process.helpers import NoAnswer, ask
from executor.process.running import Command
from executor.project import Project
from executor.project.store import Store
from executor.sandbox.locations import issue_file, linked_worktrees, tracker_parts
from executor.sandbox.private_git import private_config, private_git
from executor.sandbox.record import Record
from executor.sandbox.tracker_watch import watching_the_tracker
from executor.sandbox.worktree import Worktree

# In a session of its own, a command that signals its whole group does not end bwrap. There is no
# --die-with-parent or --unshare-pid: they would kill the command when the shim only asks it to end.
BASE_OPTIONS = ("--dev-bind", "/", "/", "--new-session")
# For a program that is not there, bwrap would exit with 1. A shell gives the usual 127.
START = ("/bin/sh", "-c", 'exec "$@"', "sh")


@contextmanager
def in_bubblewrap(
    project: Project, record: Record, command: Command, *, read_only: bool
) -> Iterator[Command]:
    """Confine the command. The tracker is watched too, where a mount cannot protect its file."""
    is_covered = covers_the_issue_file(project)
    with nullcontext() if is_covered else watching_the_tracker(project, record, command.log):
        argv = confined(command.argv, project, Worktree(project, record), read_only=read_only)
        yield replace(command, argv=argv)


def why_unavailable(*options: str) -> str | None:
    """Return why bubblewrap cannot be used on this machine with these options, or None."""
    program = shutil.which("bwrap")
    return _probe(program, *options) if program else "bubblewrap is not installed"


def confined(
    argv: Sequence[str],
    project: Store,
    worktree: Worktree,
    *,
    read_only: bool = False,
    more: Sequence[tuple[str | Path, ...]] = (),
) -> list[str]:
    """Wrap `argv` so that it can write anywhere but the user's repository and other sandboxes."""
    shared = [*(folder.parent for folder in worktree.own_folders), *worktree.siblings]
    mounts = [("--ro-bind-try", path, path) for path in read_only_paths(project, shared)]
    mounts += [("--bind", folder, folder) for folder in worktree.own_folders]
    mounts += private_git(project.git_dir, worktree)
    if project.settings.forge:
        mounts += private_config(project.git_dir, worktree)
    if read_only:
        mounts.append(("--ro-bind", worktree.path, worktree.path))
    words = [str(word) for mount in (*_hiding(project), *mounts, *more) for word in mount]
    return [shutil.which("bwrap") or "bwrap", *BASE_OPTIONS, *words, "--", *START, *argv]


def covers_the_issue_file(project: Store) -> bool:
    """Whether the issue file stays read-only even after an export has replaced it."""
    return not must_stay_writable(issue_file(project).parent)


@cache
def _probe(program: str, *options: str) -> str | None:
    """Try bubblewrap, and return its error. Containers and some distributions forbid it."""
    trial = [program, *BASE_OPTIONS, "--ro-bind", "/", "/", *options, "--", "/bin/sh", "-c", ":"]
    try:
        done = ask(trial)
    except NoAnswer:
        return f"bubblewrap cannot run here ({program} hangs)"
    return f"bubblewrap cannot run here ({done.stderr.strip()})" if done.returncode else None


def _hiding(project: Store) -> list[tuple[str | Path, ...]]:
    """Return the mounts that hide the original of a rehearsal's copy, outermost first."""
    if not (original := project.original):
        return []
    empty = [("--tmpfs", path) for path in original.hidden if path.is_dir()]
    spared = [("--ro-bind-try", path, path) for path in original.spared]
    return sorted([*empty, *spared], key=lambda mount: mount[1])


def read_only_paths(project: Store, shared: list[Path]) -> list[Path]:
    paths = [project.root, project.git_dir, *linked_worktrees(project), *_tracker(project)]
    # The folder around a sandbox covers every other, even those that are yet to be made.
    paths += (folder for folder in shared if not must_stay_writable(folder))
    real = {path.resolve() for path in paths}
    return sorted(path for path in real if real.isdisjoint(path.parents))


def _tracker(project: Store) -> list[Path]:
    """Return the tracker's paths, with their folders: an export undoes a mount on a file."""
    parts = tracker_parts(project)
    own = Path(project.session.workspace.folder).resolve()
    folders = [own, *(part.parent for part in parts if not part.is_dir())]
    return [*parts, *(folder for folder in folders if not must_stay_writable(folder))]


def must_stay_writable(folder: Path) -> bool:
    shared = (Path.home(), Path(tempfile.gettempdir()))
    return any(path.resolve().is_relative_to(folder) for path in shared)
