"""Which executors are alive.

One in this clone is alive while it holds its lock file, even if it is suspended. One in another
clone is alive while it renews its lease.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil

from executor.backlog import assignee_of
from executor.cluster.heartbeat import heartbeat
from executor.concurrency.locks import Lock
from executor.configuration.durations import format_duration
from executor.errors import ENVIRONMENT_FAULTS
from executor.process import git_commands
from executor.process.clock import watching_for_gaps
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from storage.database import Connection
from storage.files import is_locked, locked
from storage.ledger import claimable, executors
from storage.ledger.events import EventKind
from storage.lock_wait import LockHeld
from storage.model import Issue
from storage.workspace import executor_lock


@contextmanager
def alive(project: Project) -> Iterator[None]:
    """Show this executor as alive for the length of the block."""
    lock = lock_of(project, project.executor_id)
    with ExitStack() as stack:
        with project.lock(Lock.RECOVERY):  # recovery would take an unlocked file for a crash
            project.mark(lock)
            stack.enter_context(locked(lock))
        try:
            with (
                heartbeat(project),
                git_commands.marked_as(project.executor_id),
                watching_for_gaps(partial(_log_gap, project)),
            ):
                yield
        finally:
            # A locked database may have kept us from deregistering. Without the file, our lease
            # would then make us seem alive until it ran out.
            if not (project.is_shared and isinstance(sys.exception(), LockHeld)):
                lock.unlink(missing_ok=True)


def is_alive(project: Project, executor_id: str) -> bool:
    return is_locked(lock_of(project, executor_id)) or executor_id in _living_elsewhere(project)


def living(project: Project) -> list[str]:
    here = [each for each in _with_a_lock_file(project) if is_locked(lock_of(project, each))]
    return [*here, *_living_elsewhere(project)]


def dead(project: Project) -> list[str]:
    """Return the executors that died without deregistering, known by a row or a lock file."""
    with project.reading() as db:
        known = {*executors.not_ended(db), *_with_a_lock_file(project)}
    return sorted(known - set(living(project)))


def claims_without_a_run(project: Project, db: Connection) -> list[Issue]:
    """Return the claimed issues that no run is working on.

    They come from an issue file that was committed in mid-run, or that outlived its database.
    """
    found = claimable.claimed_without_a_run(db)
    # One that is alive but has no row works from a database that was deleted under it.
    unseen = set(living(project)) - set(executors.not_ended(db))
    return [issue for issue in found if issue.assignee not in map(assignee_of, unseen)]


def lock_of(project: Repository, executor_id: str) -> Path:
    return Path(executor_lock(str(project.git_dir), executor_id))


def _living_elsewhere(project: Project) -> list[str]:
    if not project.is_shared:
        return []
    with project.reading() as db:
        leased = executors.not_ended(db) if project.lease.is_shaky() else executors.on_lease(db)
    return [each for each in leased if not lock_of(project, each).exists()]


def _with_a_lock_file(project: Repository) -> list[str]:
    any_lock = lock_of(project, "*")
    return [file.stem for file in any_lock.parent.glob(any_lock.name) if project.owns(file)]


def _log_gap(project: Store, seconds: float) -> None:
    message = f"Asleep or stopped for {format_duration(seconds)}, which counts against no timeout."
    try:
        project.log_event(EventKind.GAP, message, seconds=round(seconds, 1))
    except ENVIRONMENT_FAULTS as fault:
        project.publish_unstored(EventKind.WARNING, f"{message} That was not recorded: {fault}")


def is_suspended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:  # it has ended, which its lock will show
        return False
