"""Find git commands that are still running. Ours have their own session, and survive a kill."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from executor.concurrency.cancel import CancelToken
from executor.process.orphans import INACCESSIBLE, by_mark, is_running
from storage.errors import GitError

MARK = "VC_EXECUTOR"
PATIENCE_SECONDS = 30
# These may run for long, and change nothing that recovery judges by.
LONG_RUNNING = {"fetch", "gc", "maintenance", "fsmonitor--daemon", "credential-cache--daemon"}


@contextmanager
def marked_as(executor_id: str) -> Iterator[None]:
    """Mark the processes that we start with the executor's id, through the environment."""
    os.environ[MARK] = executor_id
    try:
        yield
    finally:
        os.environ.pop(MARK, None)


def wait_for_those_of(executor_ids: Collection[str], stop: CancelToken | None = None) -> None:
    """Wait for these executors' git commands. Killing one could leave an update half done."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    marked = by_mark(MARK)
    for process in (process for each in executor_ids for process in marked.get(each, ())):
        while is_running(process) and _is_brief_git(process):
            if time.monotonic() > deadline:
                raise GitError(
                    f"A git command of a dead executor is still running, as process {process.pid}. "
                    "Let it finish or end it, then try again."
                )
            (stop or CancelToken()).sleep(0.02)


def any_at_work_in(folder: Path) -> bool:
    """Whether any git command is running in the folder, the user's included."""
    return any(
        (process.info["name"] or "").startswith("git")
        and Path(process.info["cwd"] or "/").is_relative_to(folder)
        for process in psutil.process_iter(["name", "cwd"])
    )


def _is_brief_git(process: psutil.Process) -> bool:
    with suppress(*INACCESSIBLE):
        return process.name() == "git" and LONG_RUNNING.isdisjoint(process.cmdline())
    return False
