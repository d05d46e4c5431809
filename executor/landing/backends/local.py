"""A target that is a branch of this clone."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from executor.concurrency.locks import Lock
from executor.landing.backends.base import Backend
from executor.landing.fast_forward import advance
from executor.landing.remote import RemoteBranch
from executor.landing.retry import compare_and_swap
from executor.landing.worktrees import checkout_of
from executor.project import Project
from executor.sandbox.filters import require_filters
from storage.errors import GitError
from storage.git import Git

Locker = Callable[[Lock], AbstractContextManager[None]]


@dataclass(frozen=True)
class LocalBackend(Backend):
    git: Git
    lock: Locker

    def refs_under(self, prefix: str) -> dict[str, str]:
        return self.git.refs(prefix)

    def move_blocker(self) -> str | None:
        """Refuse a target that is checked out: the next commit there would revert the move."""
        with self.lock(Lock.WORKTREES):  # git would read a record that is half made or removed
            folder = checkout_of(self.git, self.ref)
        return folder and f"{self.name} is checked out in {folder}. Switch to another branch there."

    def swap(self, old: str, new: str) -> bool:
        move = partial(self.git, "update-ref", "-m", "vc: land", self.ref, new, old)
        return compare_and_swap(move, GitError, lambda: self.git.resolve(self.ref) != old)

    def replace(self, old: str | None, new: str, other_refs: Mapping[str, str]) -> bool:
        updates = [f"update {self.ref} {new} {old or ''}\n"]
        updates += [f"update {ref} {commit}\n" for ref, commit in other_refs.items()]
        self.git("update-ref", "-m", "vc: follow the base", "--stdin", stdin="".join(updates))
        return True

    def fetch_base(self, project: Project, base: RemoteBranch) -> None:
        base.fetch_if_due(project)

    def advance_base(self, project: Project, base_ref: str, base_branch: str, tip: str) -> None:
        if folder := checkout_of(project.git, base_ref):
            require_filters(project.git)
            advance(project, folder, base_ref, tip)
        else:
            # Unlike update-ref, this refuses a branch that someone checks out at this very moment.
            only = ("--no-write-fetch-head", "--no-recurse-submodules")
            project.git("fetch", "--quiet", *only, ".", f"{tip}:{base_ref}")
