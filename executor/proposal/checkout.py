"""The files that git tracks in a folder, as they are on disk."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from posixpath import dirname

from executor.gates.detect.files import read_text
from executor.landing.guard.change import File, Snapshot
from storage.git import Git


class Checkout(Snapshot):
    """A snapshot that needs no commit, since `vc init` may come before the first."""

    def __init__(self, root: Path) -> None:
        self.root, self.git = root, Git(root)
        super().__init__(self.git, "HEAD")

    @cached_property
    def files(self) -> dict[str, File]:
        staged = (entry.partition("\t") for entry in self.git.entries("ls-files", "--stage"))
        return {path: File(*details.split()[:2]) for details, _, path in staged} or {
            path: File("100644", "")
            for path in self.git.entries("ls-files", "--others", "--exclude-standard")
        }

    @cached_property
    def place(self) -> str:
        """Where the folder is, from the top of the repository."""
        return self.git("rev-parse", "--show-prefix").rstrip("/") or "."

    @cached_property
    def folders(self) -> set[str]:
        return {it for folder in set(map(folder_of, self.files)) for it in upwards(folder)}

    def texts(self, paths: Collection[str]) -> dict[str, str]:
        return {path: read_text(self.root / path) if path in self.files else "" for path in paths}


def folder_of(path: str) -> str:
    return dirname(path) or "."


def upwards(path: str) -> list[str]:
    """Return a relative path and each folder above it, ending with "."."""
    parent = folder_of(path)
    return [path] if parent == path else [path, *upwards(parent)]


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")
