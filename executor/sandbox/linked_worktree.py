"""Add a sandbox's worktree to the repository, repair that link, and remove it.

We keep an index of our own and name the repository outright. So nothing that an agent does to
its HEAD, its index or its `.git` file can mislead us, or aim a command at the user's checkout.
"""

import os
from functools import cached_property
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.project import Project
from executor.sandbox import git_crypt, git_settings
from executor.sandbox.record import Record, record_file
from executor.sandbox.removal import remove, unlock
from storage.git import Git


class LinkedWorktree:
    """The worktree's folder, and git's record of it under `.git/worktrees/`."""

    def __init__(self, project: Project, record: Record) -> None:
        self.path = record.worktree
        self.own_folders = record.own_folders
        self.git_dir = project.git_dir / "worktrees" / record.worktree_name
        self._project, self._record = project, record
        self._index = record_file(project, record.name, ".index")

    @property
    def exists(self) -> bool:
        return self.path.is_dir() and self.path.resolve() == self.path

    @property
    def siblings(self) -> list[Path]:
        return list(map(Path, self._record.siblings))

    def register(self, commit: str) -> None:
        with self._project.lock(Lock.WORKTREES):  # git reads other worktrees' half-written records
            add = ("worktree", "add", "--quiet", "--no-checkout", "--detach")
            self._project.git(*add, str(self.path), commit)
        self._configure()

    def unregister(self) -> None:
        """Remove only our record. `git worktree prune` would break a user's absent worktree."""
        with self._project.lock(Lock.WORKTREES):
            remove(self.git_dir)

    def detach(self, commit: str) -> None:
        """Repair the worktree's link to the repository, and detach its HEAD at `commit`."""
        unlock(self.path)
        remove(self.path / ".git")
        (self.path / ".git").write_bytes(os.fsencode(f"gitdir: {self.git_dir}\n"))
        for leftover in ("HEAD.lock", "index.lock", "MERGE_HEAD", "rebase-merge", "rebase-apply"):
            remove(self.git_dir / leftover)
        if not self.git_dir.exists():  # pruned while its `.git` file was missing
            self._register_again(commit)
        self._git.with_env(GIT_DIR=str(self.git_dir))("update-ref", "--no-deref", "HEAD", commit)

    @cached_property
    def _git(self) -> Git:
        project, record = self._project, self._record
        git = git_settings.sandbox_git(project, record, self.path, project.git_dir, self._index)
        return git_settings.without_personal_attributes(project, record, git)

    def _register_again(self, commit: str) -> None:
        record = {"HEAD": commit, "commondir": "../..", "gitdir": self.path / ".git"}
        with self._project.lock(Lock.WORKTREES):
            self.git_dir.mkdir(parents=True)
            for name, content in record.items():
                (self.git_dir / name).write_bytes(os.fsencode(f"{content}\n"))
        self._configure()

    def _configure(self) -> None:
        git_settings.write_for_commands(self._record, self.git_dir)
        git_crypt.share_keys(self._project.git_dir, self.git_dir)
