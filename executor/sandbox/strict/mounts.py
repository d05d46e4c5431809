"""Choose the files that a strictly confined command sees. Whatever is not named here is absent."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from executor.errors import UsageError
from executor.process.running import Command
from executor.project import Project
from executor.sandbox.locations import tracker_parts
from executor.sandbox.record import Record
from executor.sandbox.strict.installations import SYSTEM, is_mixed, mixed
from executor.sandbox.strict.programs import programs
from executor.sandbox.strict.repository import hooks_folder, show_repository
from executor.sandbox.strict.toolchains import toolchains
from executor.sandbox.strict.view import Mount, View, is_within

SCRATCH = (Path("/tmp"), Path("/var/tmp"), Path("/run"))
SYSTEM_SETTINGS = (Path("/etc"), Path("/usr/local/etc"))
LOGINS = re.compile(r"\.env(\..*|rc)?|\.(net|npm|pypi)rc|credentials(\.toml)?")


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
    view = View(untrusted=[*record.own_folders, *writable])
    _system(view)
    view.empty(Path.home())
    view.empty(*_closed(project, record), sealed=True)
    hooks = hooks_folder(project, record)
    for path in sorted(toolchains(project) | programs(project, command.agent, hooks)):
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
def _private_settings() -> list[str]:
    """Return what we may read and others may not, as root may /etc/shadow without any power."""
    groups = {os.getgid(), *os.getgroups()}

    def private_in(folder: str) -> Iterator[str]:
        for entry in os.scandir(folder) if os.access(folder, os.R_OK | os.X_OK) else ():
            found = entry.stat(follow_symlinks=False)
            is_ours = found.st_uid == os.getuid() or found.st_gid in groups
            is_private = is_ours and found.st_size and not found.st_mode & stat.S_IROTH
            if is_private or stat.S_ISSOCK(found.st_mode):
                yield entry.path
            elif stat.S_ISDIR(found.st_mode):
                yield from private_in(entry.path)

    return [path for folder in SYSTEM_SETTINGS for path in private_in(os.path.realpath(folder))]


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
        for entry in list(os.scandir(os.path.realpath(path))):
            is_special = not (entry.is_symlink() or entry.is_file() or entry.is_dir())
            if is_special or LOGINS.fullmatch(entry.name) or entry.name in private:
                view.hide(entry.path)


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
    return [project.installed_root / project.folder / os.path.expanduser(path) for path in paths]


def _made(path: Path) -> Path:
    try:
        if not os.path.lexists(path):
            path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be made: {error.strerror}. Correct `writable` under [sandbox]."
        ) from None
    return path
