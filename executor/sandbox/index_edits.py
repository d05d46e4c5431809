"""Read a git index, and find the changes that exist only there, such as `git add --force`."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from executor.project.repository import Repository
from executor.sandbox.record import Record
from storage.git import Git


class Entry(NamedTuple):
    mode: str
    id: str
    stage: str


@dataclass(frozen=True)
class IndexEdits:
    forced: set[str] = field(default_factory=set)  # ignored, and added by `git add --force`
    untracked: set[str] = field(default_factory=set)  # ignored, and removed by `git rm --cached`
    restaged: set[str] = field(default_factory=set)  # such as by `git add --renormalize`
    executable: set[str] = field(default_factory=set)  # such as by `git add --chmod=+x`


def index_edits(project: Repository, record: Record, ours: Git) -> IndexEdits:
    """Compare the index of the sandbox's commands with `ours`, which is the last checkout's."""
    shared = project.git_dir / "worktrees" / record.worktree_name
    indexes = (folder / "index" for folder in (shared, record.private_git_dir))
    written = {index.stat().st_mtime_ns: index for index in indexes if index.is_file()}
    if max(written, default=0) <= os.stat(ours.env["GIT_INDEX_FILE"]).st_mtime_ns:
        return IndexEdits()
    theirs = ours.with_env(GIT_INDEX_FILE=str(written[max(written)]))
    if theirs.attempt("ls-files").status:  # an agent may have broken it, and then it names nothing
        return IndexEdits()
    before, after = index_entries(ours), index_entries(theirs)
    return IndexEdits(
        forced=_ignored(theirs).difference(before),
        untracked=_ignored(ours).difference(after),
        restaged={path for path in before.keys() & after.keys() if before[path] != after[path]},
        executable=_executable(after) - _executable(before),
    )


def index_entries(git: Git) -> dict[str, Entry]:
    entries = (entry.split("\t", 1) for entry in git.entries("ls-files", "--stage"))
    return {path: Entry(*details.split()) for details, path in entries}


def _executable(entries: dict[str, Entry]) -> set[str]:
    return {path for path, entry in entries.items() if entry.mode == "100755"}


def _ignored(git: Git) -> set[str]:
    return set(git.entries("ls-files", "--cached", "--ignored", "--exclude-standard"))
