"""Choose the files that a strictly confined command sees. Whatever is not named here is absent."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from executor.configuration.globs import name_matches
from executor.errors import UsageError
from executor.process.running import Command
from executor.project import Project
from executor.sandbox.locations import tracker_parts
from executor.sandbox.record import Record
from executor.sandbox.strict.programs import programs
from executor.sandbox.strict.repository import show_repository
from executor.sandbox.strict.toolchains import SYSTEM, is_mixed, mixed, toolchains
from executor.sandbox.strict.view import Mount, View, is_within

SCRATCH = (Path("/tmp"), Path("/var/tmp"), Path("/run"))
SYSTEM_SETTINGS = (Path("/etc"), Path("/usr/local/etc"))
LOGINS = (
    ".env",
    ".env.*",
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    "credentials",
    "credentials.toml",
)


def arguments(
    project: Project,
    record: Record,
    command: Command,
    *,
    read_only: bool,
    more: Iterable[Mount] = (),
) -> list[str]:
    """Return bubblewrap's arguments for the file system. `more` may be in any order."""
    settings = project.settings.sandbox
    writable = _named(project, settings.writable)
    view = View(untrusted=[it.resolve() for it in (*record.own_folders, *writable)])
    _system(view)
    view.empty(Path.home())
    view.empty(*_closed(project, record), sealed=True)
    for path in sorted(toolchains(project) | programs(project, command.agent)):
        _show_without_logins(view, path)
    for sibling in map(Path, record.siblings):
        if not is_mixed(sibling, mixed(project)):
            _show_without_logins(view, sibling, ".git", ".beads")
    if "VC_PHASE" in command.env:
        _tracker(view, project, record)
    show_repository(view, project, record)
    view.add(more)
    view.show(*_named(project, settings.readable))
    view.show(*map(_made, writable), writable=True)
    view.add(("--bind", folder, folder) for folder in {*record.own_folders, record.scratch})
    # As mounts of their own, these cannot be swapped for links that we would then follow.
    view.add([("--ro-bind" if read_only else "--bind", record.worktree, record.worktree)])
    return view.arguments()


def _system(view: View) -> None:
    view.show(*SYSTEM)
    view.add([("--proc", "/proc"), ("--dev", "/dev")])
    view.empty(*SCRATCH)
    view.hide(*_private_settings())


@cache
def _private_settings() -> list[Path]:
    """Return what only some users may read, such as /etc/shadow. Root would, even without power."""

    def private_in(folder: Path) -> Iterator[Path]:
        for entry in os.scandir(folder) if os.access(folder, os.R_OK | os.X_OK) else ():
            mode = entry.stat(follow_symlinks=False).st_mode
            if stat.S_ISSOCK(mode) or not mode & stat.S_IROTH:
                yield Path(entry.path)
            elif stat.S_ISDIR(mode):
                yield from private_in(Path(entry.path))

    return [path for folder in SYSTEM_SETTINGS for path in private_in(folder.resolve())]


def _closed(project: Project, record: Record) -> list[Path]:
    """Return folders that stay empty even inside one that is shown, and where writing fails."""
    later_code = project.original.hidden if project.original else ()
    others = (folder.parent for folder in record.own_folders)
    folders = {project.root, *others, *filter(os.path.isdir, later_code)}
    needed = [path.resolve() for path in (Path.home(), *SCRATCH)]
    return sorted(it for it in folders if not any(is_within(path, [it]) for path in needed))


def _show_without_logins(view: View, path: Path, *private: str) -> None:
    """Show it, but not the sockets and files of logins that lie directly in it."""
    view.show(path)
    if os.path.isdir(path) and os.access(path, os.R_OK):
        entries = path.resolve().iterdir()
        names = (*LOGINS, *private)
        view.hide(*(it for it in entries if name_matches(it.name, names) or it.is_socket()))


def _tracker(view: View, project: Project, record: Record) -> None:
    """Show an agent's `bd` the live tracker. Of the logs there, it sees its own sandbox's."""
    workspace = project.session.workspace
    logs = Path(workspace.logs).resolve()
    files = [part for part in tracker_parts(project) if part != logs]
    # A folder where possible, since an export replaces the file and SQLite adds others.
    if not is_mixed(folder := Path(workspace.folder), mixed(project)):
        _show_without_logins(view, folder)
    database = Path(workspace.database).resolve()
    view.show(*files, *(Path(f"{database}{suffix}") for suffix in ("-wal", "-shm")))
    view.show(*map(Path, (workspace.issue_file, workspace.database, workspace.settings_file)))
    view.hide(logs)
    view.show(project.logs(record.name))


def _named(project: Project, paths: list[str]) -> list[Path]:
    return [project.home / os.path.expanduser(path) for path in paths]


def _made(path: Path) -> Path:
    try:
        if not os.path.lexists(path):
            path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be made: {error.strerror}. Correct `writable` under [sandbox]."
        ) from None
    return path
