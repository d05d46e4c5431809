"""Noticing that the project, or vc itself, is no longer where it was at the start."""

import importlib
import os
import pkgutil
import weakref
from pathlib import Path

from storage import jsonl
from storage.errors import StorageError

REINSTALLED = """\
vc was upgraded, reinstalled or removed while it ran. Nothing is lost or charged: start it again."""


class Moved(StorageError):
    """Nothing more may be done at the old path."""


class FolderWatch:
    def __init__(self, folder: Path, complaint: str) -> None:
        self._folder, self._complaint = folder, complaint
        # While it is open, a new folder at the same path cannot be given the same inode.
        self._descriptor = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def check(self) -> None:
        """Raise `Moved` if the folder was moved, deleted or replaced."""
        try:
            if os.path.samestat(os.stat(self._folder), os.fstat(self._descriptor)):
                return
        except (FileNotFoundError, NotADirectoryError) as error:
            raise Moved(self._complaint) from error
        raise Moved(self._complaint)


INSTALLATION = FolderWatch(Path(__file__).parent, REINSTALLED)


def preload_shutdown_modules() -> None:
    """Storage imports these on first use, by when they may be gone, or another version's."""
    syncing = pkgutil.walk_packages(jsonl.__path__, f"{jsonl.__name__}.")
    for name in ("storage.dialects.sqlite", *(module.name for module in syncing)):
        importlib.import_module(name)
