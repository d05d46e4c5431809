"""A sandbox's record on disk. It is written first, so that any process can clean up after it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.project import Project
from executor.project.repository import Repository
from storage.files import is_locked, replace_atomically

TAKEOVER_SUFFIX = ".lent"


@dataclass
class Record:
    name: str
    folder: str
    artefacts: list[str] = field(default_factory=list)  # copied in, or made by set-up
    folders: list[str] = field(default_factory=list)  # made by set-up, and kept even when empty
    teardown_slot: int | None = None  # until the teardown has run: the slot that was set up
    editing: str | None = None  # while an agent may be changing files: the commit it started from
    repository: str = ""  # the git directory of the project that made it
    temp: str = ""  # its `TMPDIR`, unless that is in its folder
    siblings: list[str] = field(default_factory=list)  # the user's, linked beside the worktree
    is_strict: bool = False  # whoever cleans up after it must distrust its files as its maker did

    @property
    def worktree_name(self) -> str:
        """The name of the worktree's folder, which git also gives to its own record."""
        return f"vc-{self.name}"

    @property
    def worktree(self) -> Path:
        return Path(self.folder, self.worktree_name)

    @property
    def scratch(self) -> Path:
        """The `TMPDIR` of its commands."""
        return Path(self.temp) if self.temp else Path(self.folder, "tmp")

    @property
    def own_folders(self) -> list[Path]:
        """The folders that hold all of its files."""
        return [Path(folder) for folder in (self.folder, self.temp) if folder]

    @property
    def private_git_dir(self) -> Path:
        """What a confined command gets in place of git's record of the worktree."""
        return Path(self.folder, "git", "record")

    def holds(self, file: Path) -> bool:
        """Whether it is a regular file of the sandbox. A command's link may lead to a secret."""
        real = Path(os.path.realpath(file))
        return os.path.isfile(real) and any(map(real.is_relative_to, self.own_folders))

    def write(self, project: Project) -> None:
        replace_atomically(record_file(project, self.name), json.dumps(asdict(self)).encode())


def record_file(project: Repository, name: str, suffix: str = ".json") -> Path:
    return project.state / "sandboxes" / f"{name}{suffix}"


def recorded_names(project: Repository) -> list[str]:
    files = (project.state / "sandboxes").glob("*")
    return sorted({file.name.partition(".")[0] for file in files})


def abandoned_names(project: Repository) -> list[str]:
    names = recorded_names(project)
    return [name for name in names if is_ours(project, name) and not is_in_use(project, name)]


def is_ours(project: Repository, name: str) -> bool:
    """Whether the sandbox is this tracker's, and not that of another folder of the repository."""
    return project.owns(record_file(project, name, ".lock"))


def is_in_use(project: Repository, name: str) -> bool:
    with project.lock(Lock.SANDBOXES):  # or our look could keep its maker from taking the lock
        return is_locked(record_file(project, name, ".lock")) or is_taken_over(project, name)


def is_taken_over(project: Repository, name: str) -> bool:
    """Whether a person has taken the sandbox over, so that it outlives its executor."""
    is_marked = record_file(project, name, TAKEOVER_SUFFIX).exists()
    return is_marked and read_record(project, name) is not None


def takeover_records(project: Repository) -> list[Record]:
    with project.lock(Lock.SANDBOXES):
        names = [name for name in recorded_names(project) if is_taken_over(project, name)]
        return [record for name in names if (record := read_record(project, name))]


def read_record(project: Repository, name: str) -> Record | None:
    """Return the record, or None if there is none or this is a copy of the project that made it.

    A project that was moved leaves no original behind, and so keeps its sandboxes.
    """
    file = record_file(project, name)
    if not file.exists():
        return None
    record = Record(**json.loads(file.read_bytes()))
    owner = Path(record.repository or project.git_dir)
    is_at_owner = (owner / file.relative_to(project.git_dir)).exists()
    is_copy = is_at_owner and not owner.samefile(project.git_dir)
    return None if is_copy else record
