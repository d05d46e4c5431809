"""A sandbox's files, as git sees them.

We keep an index of our own and name the repository outright. So nothing that an agent does to
its HEAD, its index or its `.git` file can mislead us, or aim a command at the user's checkout.
"""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from executor import trees
from executor.project import Project
from executor.sandbox.record import Record, record_file
from executor.sandbox.removal import remove, unlock
from storage.git import Git
from storage.workspace import FOLDER


def saved_ref(name: str) -> str:
    return f"refs/vc/saved/{name}"


class Worktree:
    def __init__(self, project: Project, record: Record) -> None:
        self.path = record.worktree
        self.git_dir = project.git_dir / "worktrees" / record.worktree_name
        self._project, self._record = project, record
        self._index = record_file(project, record.name, ".index")
        self._git = Git(self.path).with_env(
            GIT_DIR=str(project.git_dir),
            GIT_WORK_TREE=str(self.path),
            GIT_INDEX_FILE=str(self._index),
        )

    @property
    def exists(self) -> bool:
        return self.path.is_dir() and self.path.resolve() == self.path

    def register(self, commit: str) -> None:
        with self._project.lock("worktrees"):  # git reads other worktrees' half-written records
            add = ("worktree", "add", "--quiet", "--no-checkout", "--detach")
            self._project.git(*add, str(self.path), commit)

    def unregister(self) -> None:
        """Remove our own record only. `git worktree prune` would break a user's absent worktree."""
        with self._project.lock("worktrees"):
            remove(self.git_dir)

    def fill(self, commit: str) -> None:
        """Give the tracked files the commit's content."""
        flags = ("--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules")
        self._git("read-tree", *flags, commit)
        shutil.copy2(self._index, self.git_dir / "index")

    def reset(self, commit: str, *, head: str | None = None, keep: Iterable[str] = ()) -> None:
        """Make the files exactly the commit's, apart from artefacts and paths to `keep`."""
        remove(self.path / ".git")
        (self.path / ".git").write_bytes(os.fsencode(f"gitdir: {self.git_dir}\n"))
        for leftover in ("HEAD.lock", "index.lock", "MERGE_HEAD", "rebase-merge", "rebase-apply"):
            remove(self.git_dir / leftover)
        own = self._git.with_env(GIT_DIR=str(self.git_dir))
        own("update-ref", "--no-deref", "HEAD", head or commit)
        self.fill(commit)
        self._git("clean", "-ffdxq", *_excluding([*self._record.artefacts, *keep]))

    def untracked(self, *options: str) -> list[str]:
        """Paths that are neither tracked nor artefacts. A whole folder counts as one."""
        listing = ("--others", "--directory", "--no-empty-directory", *options)
        return self._git.entries("ls-files", *listing, *_excluding(self._record.artefacts))

    def snapshot(self) -> str:
        """The tree that the files make, leaving out artefacts and any change to the tracker."""
        listing = ("--modified", "--others", "--exclude-standard")
        paths = self._git.entries("ls-files", *listing, *_excluding(self._record.artefacts))
        if nested := [path for path in paths if path.endswith("/")]:
            for repository in nested:  # git would skip its files
                remove(self.path / repository / ".git")
            return self.snapshot()
        code = sorted((path for path in paths if FOLDER not in Path(path).parts), reverse=True)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self._git(*update, stdin="".join(f"{path}\0" for path in code))
        return self._git("write-tree")

    def save(self) -> None:
        """Keep under the sandbox's ref whatever an agent has changed and we have not committed."""
        start = self._record.editing
        if start is None or not self.exists:
            return
        unlock(self.path)
        remove(self._index.with_suffix(".index.lock"))
        git, tree = self._project.git, self.snapshot()
        if tree != trees.tree_of(git, start) and not trees.with_conflict_markers(git, start, tree):
            self.keep(
                trees.scratch_commit(git, tree, start, f"Unfinished work of {self.path.name}")
            )

    def keep(self, commit: str) -> None:
        self._project.git("update-ref", saved_ref(self._record.name), commit)


def _excluding(paths: Iterable[str]) -> list[str]:
    return ["--exclude=/" + re.sub(r"([*?\[\\ ])", r"\\\1", path.rstrip("/")) for path in paths]
