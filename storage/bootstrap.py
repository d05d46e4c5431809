"""Create a tracker, or set up a fresh clone's. No tracked file is edited."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from storage.database import Database, PlainDatabase, schema_version
from storage.files import content_of, locked
from storage.git import Git
from storage.tracker import metadata
from storage.workspace import (
    DATABASE,
    ISSUE_FILES,
    LOGS,
    Workspace,
    checkouts,
    common_git_dir,
    enclosing_checkout,
)

UNTRACKED = (f"{DATABASE}*", f"{LOGS}/", "*.jsonl.tmp")
DRIVER = "beads"
DRIVER_SETTING = f"merge.{DRIVER}.driver"
TEXT_MERGE = "git merge-file --diff3 -L ours -L base -L theirs %A %O %B"


def create_tracker(workspace: Workspace) -> None:
    os.makedirs(workspace.folder, exist_ok=True)
    if not os.path.exists(workspace.issue_file):
        Path(workspace.issue_file).touch()


def prepare(workspace: Workspace, database: Database | None = None) -> None:
    from storage.migrate import migrate, migrate_shared  # only here: they load alembic

    configure_git(workspace)
    migrate(workspace.database)
    if checkout := enclosing_checkout(workspace.root):
        checkouts.note_if_main(checkout)
        if workspace.state != workspace.folder:
            checkouts.prefer(checkout)
    if workspace.old_trackers:
        _merge_old_trackers(workspace)
    if database and database.is_shared:
        migrate_shared(database)


def _merge_old_trackers(workspace: Workspace) -> None:
    """Take over the issues, history and logs of the trackers that worktrees had for themselves.

    Each database stays, under another name. One that an executor is using waits for it to end.
    """
    from storage.jsonl.worktree_trackers import import_worktree_tracker
    from storage.ledger.merge_history import absorb, is_in_use
    from storage.migrate import migrate

    git_dir = _git_dir(workspace) or _git_dir(Workspace(workspace.old_trackers[-1]))
    for folder in workspace.old_trackers:
        path = os.path.join(folder, DATABASE)
        with locked(f"{workspace.database}.adopting.lock"):
            if not os.path.exists(path) or not schema_version(path):  # 0 is another program's
                continue
            migrate(path)
            with (
                PlainDatabase(path).transaction(write=False) as orphan,
                PlainDatabase(workspace.database).transaction(write=True) as db,
            ):
                if is_in_use(orphan, str(git_dir)):
                    continue
                if not metadata.get(db, receipt := f"adopted {path} {os.stat(path).st_ino}"):
                    import_worktree_tracker(db, workspace, orphan, Workspace(folder))
                    absorb(orphan, db)
                    metadata.put(db, receipt, "yes")
            if os.path.isdir(logs := os.path.join(folder, LOGS)):
                shutil.copytree(logs, workspace.logs, dirs_exist_ok=True)
            for suffix in ("-wal", ""):
                if os.path.exists(path + suffix):
                    os.replace(path + suffix, f"{path}.adopted{suffix}")


def configure_git(workspace: Workspace) -> None:
    """Make git ignore the database, and merge the file with our driver. Safe to repeat."""
    if not (git_dir := _git_dir(workspace)):
        return
    with locked(f"{workspace.database}.lock"):  # git refuses a second writer of its settings
        if shutil.which("git") and _driver_setting(git_dir) != driver_command():
            settings = ("--file", str(git_dir / "config"))
            Git(git_dir)("config", *settings, "--replace-all", DRIVER_SETTING, driver_command())
        for file, lines in _info_lines(workspace, git_dir).items():
            add_lines(file, lines)


def is_known_to_git(workspace: Workspace) -> bool:
    """Whether `configure_git` has nothing to do."""
    if not (git_dir := _git_dir(workspace)) or not shutil.which("git"):
        return True
    lacking = any(_missing(*entry) for entry in _info_lines(workspace, git_dir).items())
    return not lacking and _driver_setting(git_dir) == driver_command()


def driver_command() -> str:
    """Return the merge driver's command, by path: an editor's git may not have `bd` on its PATH.

    It falls back to a text merge, or a failure would leave our side in the file, looking resolved.
    """
    bd = shlex.join(bd_command()).replace("%", "%%")
    return f"{bd} merge %A %O %A %B || {TEXT_MERGE}"


def bd_command(*python_flags: str) -> list[str]:
    """Return the command that starts this `bd`. Git's settings hold it, so it must not change."""
    home = str(Path(__file__).parents[1])
    start = f"import sys; sys.path.insert(0, {home!r}); import vc_launcher; vc_launcher.bd()"
    return [sys.executable, *python_flags, "-Pc", start]


def _git_dir(workspace: Workspace) -> Path | None:
    checkout = enclosing_checkout(workspace.root)
    return Path(common_git_dir(checkout)) if checkout else None


def _driver_setting(git_dir: Path) -> str | None:
    return Git(git_dir).setting(DRIVER_SETTING, "--file", str(git_dir / "config"))


def _info_lines(workspace: Workspace, git_dir: Path) -> dict[Path, list[str]]:
    folder = "**/" + os.path.basename(workspace.folder).replace(" ", "[[:space:]]")
    return {
        git_dir / "info/exclude": [f"{folder}/{pattern}" for pattern in UNTRACKED],
        git_dir / "info/attributes": [f"{folder}/{name} merge={DRIVER}" for name in ISSUE_FILES],
    }


def add_lines(file: Path, lines: list[str]) -> None:
    if missing := _missing(file, lines):
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as appended:
            appended.write(b"\n" + b"\n".join(missing) + b"\n")


def _missing(file: Path, lines: list[str]) -> list[bytes]:
    present = content_of(file).splitlines()
    return [line for line in map(os.fsencode, lines) if line not in present]
