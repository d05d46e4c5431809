"""Fast-forward a checkout in a way that can be recovered after a crash.

Git runs in a session of its own, and so finishes even if we are killed. Should git die too, the
journal separates the files and locks that it left from the user's.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from executor import trees
from executor.errors import ExecutorError
from executor.project.repository import Repository
from storage.files import replace_atomically
from storage.git import Git
from storage.terminal import some_of
from storage.workspace import git_dir, is_midway

# Without these two flags git overwrites an ignored file, or exits 0 and leaves a conflict.
CAREFUL = ("--no-overwrite-ignore", "--no-autostash")
# `--quiet` avoids SIGPIPE if vc is killed.
MERGE = ("merge", "--quiet", "--ff-only", "--no-squash", *CAREFUL)

Stamp = list[int] | None


@dataclass(frozen=True)
class Journal:
    folder: str
    branch: str
    old: str
    new: str
    files: dict[str, Stamp]  # those that are to change, as they were before
    locks: dict[str, Stamp]


def journal_file(project: Repository) -> Path:
    return project.state / "accepting.json"


def advance(project: Repository, folder: str, branch: str, new: str) -> None:
    """Fast-forward the branch that is checked out in `folder`, or restore its files and raise."""
    git = Git(folder)
    _require_idle_on(git, branch)
    old = git("rev-parse", branch)
    files = {path: _stamp(Path(folder, path)) for path in trees.changed_paths(git, old, new)}
    locks = [Path(git_dir(folder), f"{name}.lock") for name in ("index", "HEAD", "ORIG_HEAD")]
    locks.append(project.git_dir / f"{branch}.lock")
    journal = Journal(folder, branch, old, new, files, {str(it): _stamp(it) for it in locks})
    replace_atomically(journal_file(project), json.dumps(asdict(journal)).encode())
    merged = git.attempt(*MERGE, new)
    if not (arrived := git.is_ancestor(new, branch)):
        _restore_files(journal)
    if merged.status >= 0:  # ended by a signal, it may have left locks
        journal_file(project).unlink()
    if not arrived:
        raise ExecutorError(
            f"Nothing was accepted. Commit or move the files that git names, then run "
            f"`vc accept` again.\n{merged.error}"
        )


def require_a_clear_way(folder: str, branch: str, new: str) -> None:
    """Raise if `advance` would, as far as that can be told without trying."""
    git = Git(folder)
    _require_idle_on(git, branch)
    status = git.entries("status", "--porcelain", "--no-renames", "--untracked-files=no")
    edited = {entry[3:] for entry in status if not entry.startswith(" D")}
    added = trees.changed_paths(git, branch, new, "--diff-filter=A")
    taken = {path for path in added if _stamp(Path(folder, path))}
    if files := sorted(edited.intersection(trees.changed_paths(git, branch, new)) | taken):
        raise ExecutorError(f"Git would overwrite your {some_of(files, 5)}. Commit or move that.")


def finish_interrupted(project: Repository) -> None:
    """Complete a fast-forward that was cut short, unless the user has moved on since."""
    file = journal_file(project)
    if not file.exists():
        return
    journal = Journal(**json.loads(file.read_bytes()))
    git = Git(journal.folder)
    if os.path.isdir(journal.folder):
        _remove_stale_locks(journal)
        if _is_idle_on(git, journal.branch) and git.resolve(journal.branch) == journal.old:
            _restore_files(journal)
            advance(project, journal.folder, journal.branch, journal.new)
    file.unlink(missing_ok=True)


def _require_idle_on(git: Git, branch: str) -> None:
    if not _is_idle_on(git, branch):
        raise ExecutorError(
            f"A merge or rebase is under way in {git.folder}. Finish it, then accept."
        )


def _is_idle_on(git: Git, branch: str) -> bool:
    return not is_midway(git.folder) and git.attempt("symbolic-ref", "HEAD").output == branch


def _remove_stale_locks(journal: Journal) -> None:
    locks = [Path(it) for it, was in journal.locks.items() if _stamp(Path(it)) not in (None, was)]
    if not locks:
        return
    for process in psutil.process_iter(["name", "cwd"]):
        if process.info["name"] == "git" and process.info["cwd"] == journal.folder:
            raise ExecutorError(
                f"git (process {process.pid}) is at work in {journal.folder}. "
                "Accept again when it has ended."
            )
    for lock in locks:
        lock.unlink(missing_ok=True)


def _restore_files(journal: Journal) -> None:
    """Restore from the index the files that git had begun to change. Keep the user's edits."""
    git, top = Git(journal.folder), Path(journal.folder)
    touched = [path for path, was in journal.files.items() if _stamp(top / path) != was]
    ours = [path for path in touched if _holds_nothing_of_the_users(git, path, journal.new)]
    for path in filter(lambda path: _stamp(top / path), ours):
        (top / path).unlink()
        with suppress(OSError):  # the folder holds other files
            os.removedirs((top / path).parent)
    if ours and (tracked := {*ours} & {*git.entries("ls-files")}):
        git("checkout-index", "--index", "-z", "--stdin", stdin="\0".join(tracked) + "\0")


def _holds_nothing_of_the_users(git: Git, path: str, new: str) -> bool:
    file = Path(git.folder, path)
    if file.is_symlink():
        blob = git("hash-object", "--stdin", stdin=os.readlink(file))
    elif file.is_file() and file.stat().st_size:
        blob = git("hash-object", "--", path)
    else:
        return True
    return blob == git.attempt("rev-parse", "-q", "--verify", f"{new}:{path}").output


def _stamp(file: Path) -> Stamp:
    """Return a value that changes whenever the file does, or None if there is no file."""
    if not (file.is_symlink() or file.is_file()):
        return None
    status = file.lstat()
    return [status.st_ino, status.st_size, status.st_ctime_ns]
