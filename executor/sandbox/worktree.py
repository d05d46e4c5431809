"""A sandbox's files, as git sees them.

We keep an index of our own and name the repository outright. So nothing that an agent does to
its HEAD, its index or its `.git` file can mislead us, or aim a command at the user's checkout.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from executor import trees
from executor.concurrency.locks import Lock
from executor.project import Project
from executor.sandbox import git_settings, storing
from executor.sandbox.artefacts import Stamps, is_within, itemise, stamps_of
from executor.sandbox.disk import is_full, remove_large_files
from executor.sandbox.record import Record, record_file
from executor.sandbox.removal import remove, unlock
from executor.sandbox.staging import PINS_ONLY, Staged, Staging
from executor.sandbox.submodules import CHECK_OUT, Submodule, fill_submodules, filled_submodules
from storage.errors import GitError
from storage.git import Git
from storage.ledger.events import EventKind
from storage.refs import SAVED

ATTRIBUTE_FILES = ":(glob)**/.gitattributes"
IN_A_SUBMODULE = "is inside a submodule, of which a commit holds only the pin"


def saved_ref(name: str) -> str:
    return SAVED + name


class Worktree:
    """Its index describes the last checkout, so the next one rewrites whatever was touched."""

    def __init__(self, project: Project, record: Record) -> None:
        self.path = record.worktree
        self.git_dir = project.git_dir / "worktrees" / record.worktree_name
        self.setup_edits: set[str] = set()  # the tracked files that set-up changed
        self.setup_stamps: Stamps = {}  # of those and of the artefacts, as set-up left them
        self._project, self._record = project, record
        self._index = record_file(project, record.name, ".index")
        self._first_commit: str | None = None
        self._sources: set[str] = set()  # the commits that the present files were written from
        self._submodules: list[Submodule] = []

    @property
    def exists(self) -> bool:
        return self.path.is_dir() and self.path.resolve() == self.path

    def register(self, commit: str) -> None:
        with self._project.lock(Lock.WORKTREES):  # git reads other worktrees' half-written records
            add = ("worktree", "add", "--quiet", "--no-checkout", "--detach")
            self._project.git(*add, str(self.path), commit)
        git_settings.write_for_commands(self._record, self.git_dir)

    def unregister(self) -> None:
        """Remove our own record only. `git worktree prune` would break a user's absent worktree."""
        with self._project.lock(Lock.WORKTREES):
            remove(self.git_dir)

    def fill(self, commit: str) -> None:
        """Give the tracked files the commit's content."""
        self._git(*CHECK_OUT, commit)
        self._sources.add(commit)
        shutil.copy2(self._index, self.git_dir / "index")
        self._first_commit = first = self._first_commit or commit
        if self._submodules or (self.path / ".gitmodules").exists():
            self._submodules = fill_submodules(self._project, self._record, self._git, first)

    def find_submodules(self, first_commit: str) -> None:
        """For a worktree that another process filled."""
        self._submodules = filled_submodules(self._project, self._record, self._git, first_commit)

    def undo_edits(self, commit: str) -> None:
        """As `fill` with the commit last filled, but what set-up changed stays changed."""
        if not self.setup_edits:
            self.fill(commit)
        elif paths := [path for path in self.edited() if path not in self.setup_edits]:
            self._git("checkout-index", "--force", "-u", "-z", "--stdin", stdin="\0".join(paths))

    def edited(self) -> list[str]:
        """The tracked files that were touched since the last checkout."""
        return self._git.entries("diff-files", "--name-only", PINS_ONLY)

    def detach(self, commit: str) -> None:
        """Make it a sound worktree again, on no branch, whatever was done to it."""
        unlock(self.path)
        remove(self.path / ".git")
        (self.path / ".git").write_bytes(os.fsencode(f"gitdir: {self.git_dir}\n"))
        for leftover in ("HEAD.lock", "index.lock", "MERGE_HEAD", "rebase-merge", "rebase-apply"):
            remove(self.git_dir / leftover)
        if not self.git_dir.exists():  # pruned while its `.git` file was missing
            self._register_again(commit)
        self._git.with_env(GIT_DIR=str(self.git_dir))("update-ref", "--no-deref", "HEAD", commit)

    def reset(self, commit: str, *, head: str | None = None, keep: Iterable[str] = ()) -> None:
        """Make the files exactly the commit's, apart from artefacts and paths to `keep`."""
        self.detach(head or commit)
        # Attributes decide a file's bytes, and git does not rewrite a file when only they change.
        if any(self._attributes_differ(source, commit) for source in self._sources - {commit}):
            self._index.unlink()
        self._sources.clear()
        self._clean(keep)  # first, or an untracked `.gitattributes` would be obeyed
        had_submodules = bool(self._submodules)
        self.fill(commit)
        if had_submodules:  # git leaves the files of one that is gone
            self._clean(keep)
        for folder in (self.path / name for name in self._record.folders):
            if folder.resolve() == folder and folder.parent.is_dir() and not folder.exists():
                folder.mkdir()

    def mark_artefacts(self) -> None:
        """Whatever is untracked now stays through a reset, and is never committed."""
        self.forget_artefacts()
        for path in self._listed("--others", "--directory"):
            artefacts, folders = itemise(self.path, path)
            self._record.artefacts += artefacts
            self._record.folders += folders

    def forget_artefacts(self) -> None:
        """The next reset removes them."""
        self._record.artefacts, self._record.folders = [], []

    def untracked(self, *options: str) -> list[str]:
        """Paths that are neither tracked nor artefacts. A whole folder counts as one."""
        kept, opened = set(self._record.artefacts), set(self._record.folders)
        return list(self._outside(self._listed("--others", "--directory", *options), kept, opened))

    def edited_artefacts(self) -> list[str]:
        """Those that were changed since set-up, and that git does not ignore."""
        if not self._record.artefacts:
            return []
        shown = {*self._listed("--others", "--exclude-standard")}.intersection(self.setup_stamps)
        now = stamps_of(self.path, sorted(shown))
        return [path for path, stamp in now.items() if stamp != self.setup_stamps[path]]

    def new_files(self) -> list[Path]:
        """Those that are neither tracked, ignored nor artefacts."""
        artefacts = set(self._record.artefacts)
        listed = self._listed("--others", "--exclude-standard")
        return [self.path / path for path in listed if not is_within(path, artefacts)]

    def edits_in_submodules(self) -> list[str]:
        """The changed files that the last snapshot could not hold."""
        if not self._submodules:
            return []
        inside = tuple(f"{submodule.path}/" for submodule in self._submodules)
        changed = self._listed("--modified", "--others", "--exclude-standard")
        artefacts = set(self._record.artefacts)
        return [it for it in changed if it.startswith(inside) and not is_within(it, artefacts)]

    def stage(self, *, only_adding: Collection[str] | None = None) -> Staged:
        """The tree that the files make, and what had to be left out of it.

        Artefacts and the tracker never count. With `only_adding`, no other new file does.
        """
        return Staging(self._project, self._record, self._git, self._submodules).stage(only_adding)

    def snapshot(self, *, only_adding: Collection[str] | None = None) -> str:
        """As `stage`, for a caller who can do nothing with a part of the files."""
        staged = self.stage(only_adding=only_adding)
        inside = dict.fromkeys(self.edits_in_submodules(), IN_A_SUBMODULE)
        staged = replace(staged, refused=staged.refused | inside)
        if staged.refused:
            raise GitError(f"Take these changes out of {self.path}:\n{staged.refusals}")
        return staged.tree

    def save(self) -> None:
        """Keep under the sandbox's ref whatever an agent has changed and we have not committed."""
        start = self._record.editing
        if start is None or not self.exists:
            return
        unlock(self.path)
        self.make_room()
        git, staged, name = self._project.git, self.stage(), self._record.name
        tree = staged.tree
        if tree != trees.tree_of(git, start) and not trees.with_conflict_markers(git, start, tree):
            self.keep(
                trees.scratch_commit(git, tree, start, f"Unfinished work of {self.path.name}")
            )
        if staged.refused:
            self._project.log_event(
                EventKind.WARNING, f"The saved work of {name} lacks:\n{staged.refusals}"
            )

    def make_room(self) -> None:
        """On a full disk, remove the files too large to save, which may keep the rest unsaved."""
        settings = self._project.settings
        if not (self.exists and is_full(settings, self._project.git_dir)):
            return
        unlock(self.path)
        remove_large_files(settings, self._record.scratch)
        files = (self.path / path for path in (*self._listed("--others"), *self.edited()))
        paths = [
            str(it.relative_to(self.path)) for it in files if it.is_file() and it.resolve() == it
        ]
        for path in storing.oversize(self._git, paths, settings.guard):
            remove(self.path / path)

    def keep(self, commit: str) -> None:
        self._project.git("update-ref", saved_ref(self._record.name), commit)

    @cached_property
    def _git(self) -> Git:
        project, record = self._project, self._record
        git = git_settings.sandbox_git(project, record, self.path, project.git_dir, self._index)
        return git_settings.without_personal_attributes(project, record, git)

    def _attributes_differ(self, old: str, new: str) -> bool:
        return bool(self._git("diff-tree", "-r", "--name-only", old, new, "--", ATTRIBUTE_FILES))

    def _listed(self, *options: str) -> list[str]:
        """What `ls-files` finds in the worktree and in its submodules."""
        inner = [(f"{it.path}/", it.git) for it in self._submodules if it.exists]
        return [
            prefix + path
            for prefix, git in [("", self._git), *inner]
            for path in git.entries("ls-files", *options)
        ]

    def _outside(self, paths: list[str], kept: set[str], opened: set[str]) -> Iterator[str]:
        """The paths that are not `kept`, with each `opened` folder replaced by what is in it."""
        while paths:
            path = paths.pop().rstrip("/")
            if path in opened and (file := self.path / path).is_dir() and not file.is_symlink():
                paths += (f"{path}/{name}" for name in os.listdir(file))
            elif not is_within(path, kept):
                yield path

    def _clean(self, keep: Iterable[str]) -> None:
        """Remove what is untracked. `git clean` slows with each exception, and set-up has many."""
        kept = {path.rstrip("/") for path in (*self._record.artefacts, *keep)}
        untracked = self._listed("--others", "--directory")
        for path in self._outside(untracked, kept, set(self._record.folders)):
            remove(self.path / path)

    def _register_again(self, commit: str) -> None:
        record = {"HEAD": commit, "commondir": "../..", "gitdir": self.path / ".git"}
        with self._project.lock(Lock.WORKTREES):
            self.git_dir.mkdir(parents=True)
            for name, content in record.items():
                (self.git_dir / name).write_bytes(os.fsencode(f"{content}\n"))
        git_settings.write_for_commands(self._record, self.git_dir)
