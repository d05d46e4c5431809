"""The git repository and its settings, for code that needs no database."""

import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from executor.concurrency.folder_watch import FolderWatch
from executor.concurrency.locks import Lock
from executor.configuration.settings import Settings
from executor.errors import UsageError
from storage import supported
from storage.files import locked
from storage.git import Git
from storage.identity import user_settings
from storage.refs import HEADS, OURS, PULL_BASES, REMOTES
from storage.workspace import FOLDER


class Original(NamedTuple):
    """The user's repository, as known to a rehearsal's copy of its past."""

    root: Path
    hidden: frozenset[Path]  # folders that confined commands see empty
    spared: frozenset[Path]  # the tools in them that stay readable


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    git: Git
    settings: Settings
    anchor: FolderWatch | None = field(default=None, kw_only=True)
    original: Original | None = field(default=None, kw_only=True)
    folder: str = field(default=".", kw_only=True)  # of the tracker, from the top of a checkout
    layout_warnings: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def home(self) -> Path:
        """The folder from which a command finds this project's tracker and settings."""
        return self.root / self.folder

    @property
    def installed_root(self) -> Path:
        """The checkout that the user's environments may have installed."""
        return self.original.root if self.original else self.root

    @property
    def state(self) -> Path:
        """The folder for locks and records, which every worktree finds and `git clean` spares."""
        self.require_in_place()  # or the caller could recreate it at the old path
        return self.git_dir / "vc"

    @property
    def user(self) -> str:
        return user_settings(str(self.root)).get("user.name", "user")

    def require_in_place(self) -> None:
        """Raise if the project's folder was moved or deleted since it was opened."""
        if self.anchor:
            self.anchor.check()

    def users_refs(self) -> dict[str, str]:
        """Return every ref but those that vc's own work moves."""
        refs = self.git.refs()
        refs.pop(HEADS + self.settings.into, None)
        ours = (OURS, REMOTES, PULL_BASES)
        return {ref: it for ref, it in refs.items() if not ref.startswith(ours)}

    def lock(self, name: Lock) -> AbstractContextManager[None]:
        """Hold a lock against the other threads and processes of this clone."""
        return locked(self.state / f"{name}.lock")

    def mark(self, lock: Path) -> None:
        """Write in a lock file whose it is, since all of a repository's trackers share `state`."""
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.write_bytes(os.fsencode(self.folder))

    def owns(self, lock: Path) -> bool:
        """Whether a lock file is ours, as is any that no other tracker is there to look after."""
        with suppress(FileNotFoundError):
            owner = os.fsdecode(lock.read_bytes())
            return owner in ("", self.folder) or not (self.root / owner / FOLDER).is_dir()
        return True


def require_usable_git(git: Git) -> None:
    """Raise `UsageError` unless git is recent enough, and has a commit and an identity."""
    supported.require("git", git("version"), UsageError)
    if not git("rev-list", "--max-count=1", "--ignore-missing", "--single-worktree", "--all"):
        raise UsageError("This repository has no commit yet. Make the first with `git commit`.")
    for role in ("AUTHOR", "COMMITTER"):
        if git.attempt("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT").status != 0:
            raise UsageError(
                "git has no identity to commit with. Set one: `git config user.name 'Your Name'` "
                "and `git config user.email you@example.com`."
            )
