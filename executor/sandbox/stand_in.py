"""Show one command its sandbox at the checkout's path, to learn whether the place matters.

It is a mount that only this command sees, so the checkout itself is out of its reach.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from executor.process.running import Command
from executor.project import Project
from executor.sandbox.bubblewrap import confined, must_stay_writable
from executor.sandbox.record import Record
from executor.sandbox.removal import remove
from executor.sandbox.worktree import Worktree


@contextmanager
def at_the_checkouts_path(
    project: Project, record: Record, command: Command, *, read_only: bool
) -> Iterator[Command]:
    root, link = project.root, record.worktree / ".git"
    options = [("--ro-bind-try", path, path) for path in _neighbourhood(root, record)]
    options.append(("--bind", record.worktree, root))
    kept = {root / ".git", project.git_dir}
    if not (record.worktree / ".venv").exists():  # the gate's tools may be in the checkout's
        kept.add(root / ".venv")
    options += [("--ro-bind-try", path, path) for path in sorted(kept)]
    worktree = Worktree(project, record)
    argv = confined(command.argv, project, worktree, more=[*options, ("--chdir", root)])
    pointer = link.read_bytes()
    link.unlink()  # a folder cannot be mounted on a file
    try:
        yield replace(command, argv=argv)
    finally:
        remove(link)
        link.write_bytes(pointer)


def _neighbourhood(root: Path, record: Record) -> list[Path]:
    """Return the user's folders that a relative path could now reach, to be made read-only."""

    def can_be_protected(folder: Path) -> bool:
        holds_ours = any(own.is_relative_to(folder) for own in record.own_folders)
        return not (holds_ours or must_stay_writable(folder))

    if above := list(filter(can_be_protected, root.parents)):
        return above[-1:]
    beside = root.parent.glob("[!.]*") if len(root.parents) > 1 else ()
    return [it for it in beside if it.is_dir() and not it.is_symlink() and can_be_protected(it)]
