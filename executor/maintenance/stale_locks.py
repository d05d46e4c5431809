"""Removing the lock files that a killed git leaves on our refs."""

import glob
import time
from contextlib import suppress
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.process import git_commands
from executor.project.repository import Repository
from executor.sandbox.record import is_in_use

STALE_SECONDS = 3.0  # git holds a ref's lock for milliseconds, and itself waits a tenth of a second


def ref_locks(project: Repository) -> list[Path]:
    """Return git's lock files on our refs, except those of sandboxes in use."""
    refs = project.git_dir / "refs"
    # Git removes a folder with its last ref, which pathlib's own search takes for an error.
    below = glob.glob("vc/**/*.lock", root_dir=refs, recursive=True)
    ours = [refs / name for name in (f"heads/{project.settings.into}.lock", *below)]
    return [lock for lock in ours if lock.exists() and not is_in_use(project, lock.stem)]


def is_stale(lock: Path) -> bool:
    with suppress(FileNotFoundError):
        return abs(time.time() - lock.stat().st_mtime) > STALE_SECONDS
    return False


def clear_stale_locks(project: Repository, *, after_a_crash: bool) -> list[Path]:
    """Delete the lock files that no live git can be holding, and return them."""
    locks = ref_locks(project)
    # Deleting a ref of ours takes this one too. It is shared with the user, so more proof is asked.
    shared = project.git_dir / "packed-refs.lock"
    if after_a_crash and shared.exists() and not git_commands.any_at_work_in(project.root):
        locks += [project.git_dir / "packed-refs.new", shared]
    if not locks:
        return []
    with project.lock(Lock.LANDING):  # so that no live executor is moving the target
        deadline = time.monotonic() + STALE_SECONDS
        while time.monotonic() < deadline and any(it.exists() and not is_stale(it) for it in locks):
            time.sleep(0.05)
        stale = list(filter(is_stale, locks))
        for lock in stale:
            lock.unlink(missing_ok=True)
    return stale
