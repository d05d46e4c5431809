"""Find and kill processes that have outlived their sandbox."""

from pathlib import Path

import psutil

from executor.process.orphans import by_mark, kill_orphans
from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.lifecycle import log_orphans, sandbox_root
from executor.sandbox.record import is_in_use, read_record


def sweep_orphans(project: Store) -> None:
    for folder in find_orphans(project):
        log_orphans(project, Path(folder).name, kill_orphans(folder))


def find_orphans(project: Repository) -> dict[str, list[psutil.Process]]:
    """Return the orphan processes, by the folder of the sandbox that started them."""
    root = sandbox_root(project)

    def is_over(mark: str) -> bool:
        folder = Path(mark)
        if folder.parent != root or is_in_use(project, folder.name):
            return False
        # Repositories may share a root, so a folder there that we have no record of is another's.
        return read_record(project, folder.name) is not None or not folder.exists()

    return by_mark(wanted=is_over)
