"""Detecting that the project, or vc itself, was moved or replaced while vc ran."""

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
    """A watched folder is gone, so nothing more may be done at its old path."""


class FolderWatch:
    def __init__(self, folder: Path, message: str) -> None:
        self._folder, self._message = folder, message
        # While it is open, a new folder at the same path cannot be given the same inode.
        self._descriptor = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    def check(self) -> None:
        """Raise `Moved` if the folder was moved, deleted or replaced."""
        try:
            if os.path.samestat(os.stat(self._folder), os.fstat(self._descriptor)):
                return
        except (FileNotFoundError, NotADirectoryError) as error:
            raise Moved(self._message) from error
        raise Moved(self._message)


INSTALLATION = FolderWatch(Path(__file__).parent, REINSTALLED)


def preload_shutdown_modules() -> None:
    """Import now what storage imports on first use, before an upgrade can replace it."""
    syncing = pkgutil.walk_packages(jsonl.__path__, f"{jsonl.__name__}.")
    for name in ("storage.dialects.sqlite", *(module.name for module in syncing)):
        importlib.import_module(name)
