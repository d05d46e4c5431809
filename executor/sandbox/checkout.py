"""Check a commit out in a sandbox's worktree, and list the files that differ from it."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from executor.project import Project
from executor.sandbox.artefacts import Stamps, is_within, itemise, stamps_of
from executor.sandbox.index_time import date_after_the_files, without_rereading
from executor.sandbox.linked_worktree import LinkedWorktree
from executor.sandbox.record import Record
from executor.sandbox.removal import remove
from executor.sandbox.staging import PINS_ONLY
from executor.sandbox.submodules import CHECK_OUT, Submodule, fill_submodules, walk

ATTRIBUTE_FILES = ":(glob)**/.gitattributes"


class Checkout(LinkedWorktree):
    """The files. Our index describes the last checkout, so the next rewrites what was touched."""

    def __init__(self, project: Project, record: Record) -> None:
        super().__init__(project, record)
        self.setup_edits: set[str] = set()  # the tracked files that set-up changed
        self.setup_stamps: Stamps = {}  # of those and of the artefacts, as set-up left them
        self.first_commit: str | None = None  # the only one whose submodules' URLs are trusted
        self._sources: set[str] = set()  # the commits that the present files were written from
        self._submodules: list[Submodule] = []

    @property
    def has_submodules(self) -> bool:
        return bool(self._submodules)

    def fill(self, commit: str) -> None:
        """Give the tracked files the commit's content."""
        with without_rereading(self._git):
            self._git(*CHECK_OUT, commit)
        date_after_the_files(self._index)
        self._sources.add(commit)
        shutil.copy2(self._index, self.git_dir / "index")
        self.first_commit = first = self.first_commit or commit
        if self._submodules or (self.path / ".gitmodules").exists():
            self._submodules = fill_submodules(self._project, self._record, self._git, first)

    def find_submodules(self, first_commit: str) -> None:
        """Find the submodules that another process filled, without touching their files."""
        project, record = self._project, self._record
        self._submodules = list(walk(project, record, self._git, project.git_dir, first_commit))

    def undo_edits(self, commit: str) -> None:
        """Restore the tracked files to `commit`, the last one filled, but keep set-up's edits."""
        if not self.setup_edits:
            self.fill(commit)
        elif paths := [path for path in self.edited() if path not in self.setup_edits]:
            self._git("checkout-index", "--force", "-u", "-z", "--stdin", stdin="\0".join(paths))

    def edited(self) -> list[str]:
        """Return the tracked files that were touched since the last checkout."""
        return self._git.entries("diff-files", "--name-only", PINS_ONLY)

    def reset(self, commit: str, *, head: str | None = None, keep: Iterable[str] = ()) -> None:
        """Make the files exactly the commit's, apart from artefacts and paths to `keep`."""
        self.detach(head or commit)
        # Attributes decide a file's bytes, and git does not rewrite a file when only they change.
        if any(self._attributes_differ(source, commit) for source in self._sources - {commit}):
            self._index.unlink()
        self._sources.clear()
        self._clean(keep)  # first, or an untracked `.gitattributes` would be obeyed
        had_submodules = self.has_submodules
        self.fill(commit)
        if had_submodules:  # git leaves the files of one that is gone
            self._clean(keep)
        for folder in (self.path / name for name in self._record.folders):
            if folder.resolve() == folder and folder.parent.is_dir() and not folder.exists():
                folder.mkdir()

    def mark_artefacts(self) -> None:
        """Record all that is untracked now as artefacts, which survive a reset and never land."""
        self.forget_artefacts()
        for path in self._listed("--others", "--directory"):
            artefacts, folders = itemise(self.path, path)
            self._record.artefacts += artefacts
            self._record.folders += folders

    def forget_artefacts(self) -> None:
        """Clear the list of artefacts, so that the next reset removes them."""
        self._record.artefacts, self._record.folders = [], []

    def untracked(self, *options: str) -> list[str]:
        """Return the paths that are neither tracked nor artefacts. A whole folder counts as one."""
        listed = self._listed("--others", "--directory", *options)
        return list(self._outside(listed, set(self._record.artefacts)))

    def edited_artefacts(self) -> list[str]:
        """Return the artefacts that changed since set-up, and that git does not ignore."""
        if not self._record.artefacts:
            return []
        shown = {*self._listed("--others", "--exclude-standard")}.intersection(self.setup_stamps)
        now = stamps_of(self.path, sorted(shown))
        return [path for path, stamp in now.items() if stamp != self.setup_stamps[path]]

    def new_files(self) -> list[Path]:
        """Return the files that are neither tracked, ignored nor artefacts."""
        artefacts = set(self._record.artefacts)
        listed = self._listed("--others", "--exclude-standard")
        return [self.path / path for path in listed if not is_within(path, artefacts)]

    def edits_in_submodules(self) -> list[str]:
        """Return the changed files inside submodules, which a snapshot cannot hold."""
        if not self._submodules:
            return []
        inside = tuple(f"{submodule.path}/" for submodule in self._submodules)
        changed = self._listed("--modified", "--others", "--exclude-standard")
        artefacts = set(self._record.artefacts)
        return [it for it in changed if it.startswith(inside) and not is_within(it, artefacts)]

    def _attributes_differ(self, old: str, new: str) -> bool:
        return bool(self._git("diff-tree", "-r", "--name-only", old, new, "--", ATTRIBUTE_FILES))

    def _listed(self, *options: str) -> list[str]:
        """Run `ls-files` in the worktree and in its submodules."""
        inner = [(f"{it.path}/", it.git) for it in self._submodules if it.exists]
        return [
            prefix + path
            for prefix, git in [("", self._git), *inner]
            for path in git.entries("ls-files", *options)
        ]

    def _outside(self, paths: list[str], kept: set[str]) -> Iterator[str]:
        """Yield the paths that are not `kept`, replacing set-up's folders by their entries."""
        opened = set(self._record.folders)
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
        for path in self._outside(untracked, kept):
            remove(self.path / path)
