"""Read two commits and their differences from git, with no checkout."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from io import BytesIO
from typing import NamedTuple

from executor import trees
from executor.configuration.globs import matches
from executor.sandbox.submodules import SUBMODULE_MODE
from storage.git import Git
from storage.inputs import MEBIBYTE

__all__ = ["Change", "File", "Finding", "Snapshot", "matches"]

NOT_A_FILE = {"000000", SUBMODULE_MODE}
MAX_TEXT_MIB = 32


class Finding(NamedTuple):
    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class File(NamedTuple):
    mode: str
    blob: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"


class Snapshot:
    """The files of one commit, without its submodules."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git, self.commit = git, commit
        self._texts: dict[str, str] = {}
        self.too_large: set[str] = set()  # of the files whose text was asked for

    @cached_property
    def files(self) -> dict[str, File]:
        files = {}
        for entry in self._git.entries("ls-tree", "-r", "--full-tree", self.commit):
            details, _, path = entry.partition("\t")
            mode, kind, blob = details.split()
            if kind == "blob":
                files[path] = File(mode, blob)
        return files

    @cached_property
    def blobs(self) -> set[str]:
        return {file.blob for file in self.files.values()}

    def text(self, path: str) -> str:
        """Return a file's text: empty if there is no such file, or if it is too large to read."""
        return self.texts([path])[path]

    def texts(self, paths: Collection[str]) -> dict[str, str]:
        """Return the `text` of any number of files, with two calls of git."""
        new = {it: self.files[it] for it in paths if it in self.files and it not in self._texts}
        sizes = _sizes(self._git, new.values())
        readable = [blob for blob, size in sizes.items() if size <= MAX_TEXT_MIB * MEBIBYTE]
        contents = _contents(self._git, readable)
        for path, file in new.items():
            if file.blob not in contents:
                self.too_large.add(path)
            text = contents.get(file.blob, "").removeprefix("\ufeff")
            self._texts[path] = text.replace("\r\n", "\n").rstrip("\n")
        return {path: self._texts.get(path, "") for path in paths}


class Change:
    def __init__(self, git: Git, old: str, new: str) -> None:
        self.git = git
        self.old, self.new = Snapshot(git, old), Snapshot(git, new)
        found = trees.differences(git, "diff-tree", "-r", old, new)
        self.paths = sorted(it.path for it in found if {it.old_mode, it.new_mode} - NOT_A_FILE)
        self.written = {
            it.path: File(it.new_mode, it.new_id) for it in found if it.new_mode not in NOT_A_FILE
        }
        self._had = {it.path for it in found if it.old_mode not in NOT_A_FILE}

    def had(self, path: str) -> bool:
        """Whether a changed path was a file before. This does not need the whole tree's list."""
        return path in self._had

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The sizes of the written files, by blob."""
        return self.sizes_of(self.written.values())

    def sizes_of(self, files: Iterable[File]) -> dict[str, int]:
        """Return just these files' sizes, by blob: listing a whole tree's opens every object."""
        return _sizes(self.git, files)


def _sizes(git: Git, files: Iterable[File]) -> dict[str, int]:
    if not (blobs := [file.blob for file in files]):
        return {}
    sizes = git("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs))
    return dict(zip(blobs, map(int, sizes.split()), strict=True))


def _contents(git: Git, blobs: list[str]) -> dict[str, str]:
    if not blobs:
        return {}
    output = BytesIO(os.fsencode(git("cat-file", "--batch=%(objectsize)", stdin="\n".join(blobs))))
    contents = {}
    for blob in blobs:
        contents[blob] = os.fsdecode(output.read(int(output.readline())))
        output.readline()
    return contents
