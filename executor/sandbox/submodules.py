"""Check a sandbox's submodules out at their pinned commits.

As with the worktree, we read the source repository through an index of our own. The `.git` in a
submodule is a throwaway clone for agents and gates, so nothing is written to the user's modules.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from executor.process.helpers import PATIENCE_SECONDS
from executor.project.repository import Repository
from executor.sandbox.git_settings import sandbox_git
from executor.sandbox.index_edits import index_entries
from executor.sandbox.outside_git import absolute_search_paths
from executor.sandbox.record import Record, record_file
from executor.sandbox.removal import remove
from executor.sandbox.submodule_sources import declared_in, find_source, in_repository
from storage.git import Git

SUBMODULE_MODE = "160000"
CHECK_OUT = ("read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules")


@dataclass(frozen=True)
class Submodule:
    path: str  # from the top of the sandbox
    folder: Path
    git: Git
    pin: str = ""
    source: Path | None = None  # the repository that holds the pin; with none, it stays empty

    @property
    def exists(self) -> bool:
        return self.folder.is_dir() and self.folder.resolve() == self.folder

    def adopt_moved_pin(self) -> bool:
        """Accept the commit that an agent checked out, unless it exists only in the sandbox."""
        theirs = self.folder / ".git"
        if not theirs.is_dir():
            return False
        # The settings there are an agent's. Asked for an object, git would run their fetch command.
        git = in_repository(theirs).with_env(GIT_ALLOW_PROTOCOL="", **absolute_search_paths())
        head = git.attempt("rev-parse", "-q", "--verify", "HEAD", timeout=PATIENCE_SECONDS).output
        if not (head and self.git.resolve(head)):
            return False
        self.git("read-tree", head)
        return True


def fill_submodules(project: Repository, record: Record, git: Git, trusted: str) -> list[Submodule]:
    """Fill the submodules recursively. URLs come from the commit `trusted`, never an agent."""
    submodules = []
    for submodule in walk(project, record, git, project.git_dir, trusted):
        submodules.append(submodule)
        if submodule.folder.resolve() != submodule.folder:
            remove(submodule.folder)
        submodule.folder.mkdir(exist_ok=True)
        if submodule.source:
            submodule.git(*CHECK_OUT, submodule.pin)
            _give_a_repository(project, submodule, submodule.source)
    return submodules


def walk(
    project: Repository, record: Record, around: Git, git_dir: Path, commit: str, prefix: str = ""
) -> Iterator[Submodule]:
    """Yield each submodule. Those nested in it are read after the caller resumes."""
    pins = {path: it.id for path, it in index_entries(around).items() if it.mode == SUBMODULE_MODE}
    declared = declared_in(git_dir, commit) if pins else {}
    for inner, pin in pins.items():
        path, source = prefix + inner, None
        if project.settings.sandbox.submodules:
            source = find_source(project, path, pin, declared.get(inner))
        digest = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        folder = record.worktree / path
        index = record_file(project, record.name, f".{digest}.index")
        # One that stays empty is watched all the same: what is put there cannot land either.
        git = sandbox_git(project, record, folder, source or project.git_dir, index)
        submodule = Submodule(path, folder, git, pin, source)
        yield submodule
        if source and submodule.exists:
            yield from walk(project, record, git, source, pin, f"{path}/")


def _give_a_repository(project: Repository, submodule: Submodule, source: Path) -> None:
    own = submodule.folder / ".git"
    remove(own)
    project.git("clone", "--quiet", "--bare", "--shared", "--template=", str(source), str(own))
    git = in_repository(own)
    git("config", "core.bare", "false")
    git("remote", "remove", "origin")  # a push must not reach the user's copy
    # A clone of a shallow repository shares nothing, and may lack the pinned commit.
    (own / "objects/info/alternates").write_bytes(os.fsencode(f"{source / 'objects'}\n"))
    git("update-ref", "--no-deref", "HEAD", submodule.pin)  # under reftable, the file is a decoy
    shutil.copy2(submodule.git.env["GIT_INDEX_FILE"], own / "index")
