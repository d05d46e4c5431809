"""Git commands that are still at work. Ours have their own session, and outlive a kill."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from executor.concurrency.cancel import CancelToken
from executor.process.orphans import OUT_OF_REACH, by_mark, is_running
from storage.errors import GitError

MARK = "VC_EXECUTOR"
PATIENCE_SECONDS = 30
# These may run for long, and change nothing that recovery judges by.
UNHURRIED = {"fetch", "gc", "maintenance", "fsmonitor--daemon", "credential-cache--daemon"}


@contextmanager
def marked_as(executor_id: str) -> Iterator[None]:
    os.environ[MARK] = executor_id
    try:
        yield
    finally:
        os.environ.pop(MARK, None)


def wait_for_those_of(executor_ids: Collection[str], stop: CancelToken | None = None) -> None:
    """They are never signalled, since that could tear a checkout or a ref update in half."""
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
    """Anybody's, the user's included."""
    return any(
        (process.info["name"] or "").startswith("git")
        and Path(process.info["cwd"] or "/").is_relative_to(folder)
        for process in psutil.process_iter(["name", "cwd"])
    )


def _is_brief_git(process: psutil.Process) -> bool:
    with suppress(*OUT_OF_REACH):
        return process.name() == "git" and UNHURRIED.isdisjoint(process.cmdline())
    return False
