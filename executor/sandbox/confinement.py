"""Running a command under bubblewrap, with what is the user's mounted read-only."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from executor.errors import UsageError
from executor.project import Project
from executor.sandbox.private_git import private_git
from executor.sandbox.worktree import Worktree

# In a session of its own, a command that signals its whole group does not end bwrap. There is no
# --die-with-parent or --unshare-pid: they would kill the command when the shim only asks it to end.
AS_IT_IS = ("--dev-bind", "/", "/", "--new-session")
# For a program that is not there, bwrap would exit with 1. A shell gives the usual 127.
START = ("/bin/sh", "-c", 'exec "$@"', "sh")


def why_unconfined(project: Project) -> str | None:
    """None if commands run confined. Refuses to do without where that is required."""
    if project.settings.confine == "none":
        return "confinement is turned off"
    program = shutil.which("bwrap")
    problem = _probe(program) if program else "bubblewrap is not installed"
    if problem and project.settings.confine == "required":
        raise UsageError(
            f"Confinement is required, but {problem}. It needs Linux, the package `bubblewrap` "
            "and the right to make namespaces. To do without it, use --confine auto."
        )
    return problem


def confined(
    argv: Sequence[str], project: Project, worktree: Worktree, *, read_only: bool = False
) -> list[str]:
    """The same command, free to write anywhere but to the user's repository and other sandboxes."""
    folder = worktree.path.parent
    mounts = [("--ro-bind-try", path, path) for path in _off_limits(project, folder.parent)]
    mounts += [("--bind", folder, folder), *private_git(project.git_dir, worktree)]
    if read_only:
        mounts.append(("--ro-bind", worktree.path, worktree.path))
    words = [str(word) for mount in mounts for word in mount]
    return [shutil.which("bwrap") or "bwrap", *AS_IT_IS, *words, "--", *START, *argv]


@cache
def _probe(program: str) -> str | None:
    """Containers and some distributions have the program, and forbid what it does."""
    trial = [program, *AS_IT_IS, "--ro-bind", "/", "/", "--", "/bin/sh", "-c", ":"]
    done = subprocess.run(trial, capture_output=True, text=True, errors="replace", check=False)
    return f"bubblewrap cannot run here ({done.stderr.strip()})" if done.returncode else None


def _off_limits(project: Project, sandbox_root: Path) -> list[Path]:
    folders = [project.root, project.git_dir, Path(project.session.workspace.folder)]
    worktrees = _linked_worktrees(project)
    shared = (Path.home(), Path(tempfile.gettempdir()))
    if any(path.resolve().is_relative_to(sandbox_root) for path in shared):
        folders += worktrees
    else:  # the root covers every sandbox, even those that are yet to be made
        folders += [sandbox_root, *(it for it in worktrees if not it.is_relative_to(sandbox_root))]
    real = {folder.resolve() for folder in folders}
    return sorted(folder for folder in real if real.isdisjoint(folder.parents))


def _linked_worktrees(project: Project) -> list[Path]:
    with project.lock("worktrees"):
        pointers = list(project.git_dir.glob("worktrees/*/gitdir"))
        links = [(file.parent, os.fsdecode(file.read_bytes()).rstrip("\n")) for file in pointers]
    return [(record / link).parent for record, link in links if link]
