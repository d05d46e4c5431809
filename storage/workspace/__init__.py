"""Find a repository's tracker, without starting git.

Paths are plain strings here, because importing pathlib would slow every `bd` command.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import exists, isdir, isfile, join

from storage import sandbox_marker
from storage.errors import NoTracker
from storage.inputs import ISSUE_FILE, read_stream
from storage.light_typing import BinaryIO
from storage.sandbox_marker import SandboxInfo
from storage.workspace import checkouts
from storage.workspace.checkouts import common_git_dir as common_git_dir
from storage.workspace.checkouts import git_dir as git_dir
from storage.workspace.checkouts import is_midway as is_midway
from storage.workspace.checkouts import main_checkout as main_checkout

FOLDER = ".beads"
ISSUE_FILES = ("issues.jsonl", "beads.jsonl", "bd.jsonl")
DATABASE = "beads.db"
LOGS = "runs"
USUAL_LOGS = f"{FOLDER}/{LOGS}"
DOLT_FOLDERS = ("dolt", "embeddeddolt")
MISSING = "missing"  # the fingerprint of no file


class Workspace:
    """A `.beads` folder, and the checkout around it."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.abspath(folder)
        self.root = os.path.dirname(self.folder)
        self.state = _state_folder(self.folder)
        self.database = join(self.state, DATABASE)
        self.logs = join(self.state, LOGS)
        self.old_trackers: list[str] = []  # where other checkouts had a database of their own
        self.settings_file = join(self.folder, "config.yaml")
        files = [join(self.folder, name) for name in ISSUE_FILES]
        self.issue_file = next(filter(exists, files), files[0])

    @property
    def clone(self) -> str:
        """The name that tells this checkout from the others that share a database."""
        return f"{os.uname().nodename}:{os.path.realpath(self.root)}"

    @property
    def logs_as_shown(self) -> str:
        """The folder of the logs, for a message. A bare repository's is outside the checkout."""
        return self.logs.removeprefix(self.root + os.sep)

    def git_is_midway(self) -> bool:
        """Whether a merge or a rebase is under way, in which case the file belongs to git."""
        checkout = enclosing_checkout(os.path.dirname(os.path.realpath(self.issue_file)))
        return checkout is not None and is_midway(checkout)

    def fingerprint(self) -> str:
        """Return a value that changes whenever the issue file does."""
        try:
            return fingerprint_of(os.stat(self.issue_file))
        except FileNotFoundError:
            return MISSING

    def read_issue_file(self) -> tuple[bytes, str]:
        """Return the file's content and its fingerprint."""
        with self.open_issue_file() as (file, fingerprint):
            return read_stream(file, ISSUE_FILE, os.path.relpath(self.issue_file)), fingerprint

    @contextmanager
    def open_issue_file(self) -> Iterator[tuple[BinaryIO, str]]:
        """Yield the file and its fingerprint. A missing file counts as empty."""
        try:
            file = open(self.issue_file, "rb")  # noqa: SIM115
        except FileNotFoundError:
            file = None
        with file or open(os.devnull, "rb") as opened:
            yield opened, fingerprint_of(os.fstat(file.fileno())) if file else MISSING


def fingerprint_of(stat: os.stat_result) -> str:
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


def find_workspace(start: str = ".") -> Workspace:
    """Return the tracker that serves `start`. All subfolders and linked worktrees share one."""
    for folders in _candidate_folders(start):
        if found := [folder for folder in folders if isdir(folder)]:
            return _open_workspace(found[0], start, found)
    raise NoTracker("There is no tracker here (no .beads folder). Make one with `bd init`.")


def has_tracker(start: str = ".") -> bool:
    return any(isdir(folder) for folders in _candidate_folders(start) for folder in folders)


def workspace_to_create(start: str = ".") -> Workspace:
    """Return the tracker that serves `start` or, with none yet, where it belongs: beside the
    nearest `vc.toml`, or else at the top."""
    if has_tracker(start):
        return find_workspace(start)
    home = start = out_of_bare_directory(start)
    if checkout := enclosing_checkout(start):
        inside = os.path.relpath(folder_with_settings(start) or checkout, checkout)
        places = [join(top, inside) for top in _homes(checkout)]
        home = next(filter(isdir, places))
    return _open_workspace(os.environ.get("BEADS_DIR") or join(home, FOLDER), start)


def enclosing_checkout(start: str) -> str | None:
    """Return the checkout around `start`. Never a sandbox's, so that its link is not followed."""
    checkout = next((folder for folder in _upwards(start) if exists(join(folder, ".git"))), None)
    sandbox = _sandbox_around(start)
    return None if sandbox and checkout == sandbox.worktree else checkout


def folder_with_settings(start: str) -> str | None:
    """Return the nearest folder that has a `vc.toml`, up to the top of the checkout."""
    for folder in _upwards(start):
        if isfile(join(folder, checkouts.SETTINGS_FILE)):
            return folder
        if exists(join(folder, ".git")):
            break
    return None


def out_of_bare_directory(start: str) -> str:
    """Return `start` or, if it is in a bare repository such as `shop.git`, the first worktree."""
    if enclosing_checkout(start):
        return start
    bare = (it for it in _upwards(start) if isfile(join(it, "HEAD")) and checkouts.is_bare(it))
    return next((checkout for it in bare for checkout in checkouts.worktrees(it)), start)


def sandbox_guarding(workspace: Workspace, start: str = ".") -> SandboxInfo | None:
    """Return the sandbox that we are called from, if `workspace` is its executor's live tracker."""
    named = os.environ.get(sandbox_marker.VARIABLE)
    sandboxes = (_sandbox_around(start), _sandbox_around(named) if named else None)
    for it in filter(None, sandboxes):
        if it.guards(workspace.folder) or Workspace(it.tracker).state == workspace.state:
            return it
    return None


def executor_lock(common_dir: str, executor_id: str) -> str:
    """Return the lock file that an executor on this machine holds while it is alive."""
    return join(common_dir, "vc", "executors", f"{executor_id}.lock")


def _state_folder(folder: str) -> str:
    """Return the folder for untracked state. Never in a bare repository's removable worktree."""
    checkout = next((it for it in _upwards(folder) if exists(join(it, ".git"))), None)
    if not checkout or isdir(join(checkout, ".git")) or not checkouts.is_linked(checkout):
        return folder
    if not checkouts.is_bare(common := common_git_dir(checkout)) or _sandbox_around(folder):
        return folder
    return join(common, "vc", "tracker", os.path.relpath(folder, checkout))


def _open_workspace(folder: str, start: str, others: Sequence[str] = ()) -> Workspace:
    workspace = Workspace(_redirected(folder))
    workspace.old_trackers = [
        other
        for other in others
        if other != workspace.state
        and not isfile(join(other, "redirect"))
        and isfile(database := join(other, DATABASE))
        and os.path.realpath(database) != os.path.realpath(workspace.database)
    ]
    if (sandbox := sandbox_guarding(workspace, start)) and sandbox.role == "script":
        raise NoTracker(
            f"Gates and set-up commands may not use the live tracker, {workspace.folder}. "
            "Make one of their own with `bd init` in a temp folder."
        )
    if not exists(workspace.database) and _is_only_in_dolt(workspace):
        raise NoTracker(
            f"{workspace.folder} keeps its issues in Dolt, which this bd does not read. With the "
            "original Beads, run `bd export -o .beads/issues.jsonl` there; then try again."
        )
    return workspace


def _redirected(folder: str) -> str:
    """Follow a `redirect` file once. As in Beads, its path counts from the project's root."""
    pointer = join(folder, "redirect")
    if not isfile(pointer):
        return folder
    with open(pointer, encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = file.read(checkouts.LONGEST_POINTER).split("\n")
    paths = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
    target = join(os.path.dirname(os.path.abspath(folder)), paths[0]) if paths else folder
    if not isdir(target):
        raise NoTracker(f"{pointer} leads to {target}, which is no folder. Fix or remove it.")
    return target


def _is_only_in_dolt(workspace: Workspace) -> bool:
    if exists(workspace.issue_file) and os.path.getsize(workspace.issue_file):
        return False
    if any(isdir(join(workspace.folder, name)) for name in DOLT_FOLDERS):
        return True
    # With a server, or in a clone, only this file tells. An empty export is an empty tracker.
    metadata = join(workspace.folder, "metadata.json")
    if exists(workspace.issue_file) or not isfile(metadata):
        return False
    with open(metadata, "rb") as file:
        return b'"dolt"' in file.read(checkouts.LONGEST_POINTER)


def _candidate_folders(start: str) -> Iterator[list[str]]:
    """Yield possible tracker folders, nearest first. Each list is one path in several checkouts."""
    if chosen := os.environ.get("BEADS_DIR") or os.path.dirname(os.environ.get("BEADS_DB", "")):
        yield [chosen]
        return
    checkout, sandbox = enclosing_checkout(start), _sandbox_around(start)
    if not checkout:
        if sandbox and sandbox.role != "script" and sandbox.worktree in _upwards(start):
            yield [sandbox.tracker]
        yield from ([join(folder, FOLDER)] for folder in _upwards(start))
        if (worktree := out_of_bare_directory(start)) != start:
            yield from _candidate_folders(worktree)
        return
    homes = _homes(checkout)
    for folder in _upwards(start):
        inside = os.path.relpath(join(folder, FOLDER), checkout)
        yield [join(home, inside) for home in homes]
        if folder == checkout:
            return


def _homes(checkout: str) -> list[str]:
    """Return the folders that may hold the repository's tracker, best first."""
    above = os.path.dirname(common := common_git_dir(checkout))
    if not checkouts.is_bare(common):
        # One that is in use beside a separate git directory stays there.
        stays = common.endswith("/.git") and exists(join(above, FOLDER, DATABASE))
        return list(dict.fromkeys([*[above] * stays, main_checkout(checkout), checkout]))
    # Beads keeps it in the bare directory. Once in use there, or beside that, it stays.
    outside = [common, *([above] if git_dir(above) == common else [])]
    in_use = [home for home in outside if exists(join(home, FOLDER, DATABASE))]
    return list(dict.fromkeys([*in_use, *checkouts.worktrees(common), checkout, *outside]))


def _sandbox_around(start: str) -> SandboxInfo | None:
    *_, top = _upwards(start)
    return sandbox_marker.read_sandbox_info(top) if sandbox_marker.is_sandbox(top) else None


def _upwards(start: str) -> Iterator[str]:
    """Yield `start` and its parents. Stops at a sandbox, which may be in the user's checkout."""
    folder = os.path.abspath(start)
    yield folder
    while not sandbox_marker.is_sandbox(folder) and (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)
