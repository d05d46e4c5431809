"""Finishing or undoing whatever a dead executor left."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.backlog import ASSIGNED_TO_US, HAS_LIVE_RUN
from executor.outcome import Cause, interrupted
from executor.project import Project
from executor.sandbox.lifecycle import clear_abandoned
from executor.settle import settle
from storage.database import Connection
from storage.files import is_locked, locked
from storage.ledger import executors, runs
from storage.model import OPEN, Issue
from storage.tracker import changes, queries

CRASHED = interrupted(Cause.CRASH, "Its executor died.")


@contextmanager
def alive(project: Project) -> Iterator[None]:
    """An executor is alive for as long as it holds its lock, however long it is stopped for."""
    lock = _lock_of(project, project.executor_id)
    recover(project)
    with locked(lock):
        try:
            with project.writing() as db:
                executors.begin(db, project.executor_id)
            yield
        finally:
            lock.unlink()


def is_alive(project: Project, executor_id: str) -> bool:
    return is_locked(_lock_of(project, executor_id))


def recover(project: Project) -> None:
    with project.lock("recovery"):
        with project.reading() as db:
            started, running = executors.not_ended(db), runs.running(db)
        # The dead are named first: only their sandboxes are sure to have been saved below.
        orphans = [run for run in running if not is_alive(project, run.executor_id)]
        dead = [executor_id for executor_id in started if not is_alive(project, executor_id)]
        for name in clear_abandoned(project):
            project.note("recovery", f"Cleared the leftover sandbox of {name}.")
        for run in orphans:
            settle(project, run.id, CRASHED)
        for executor_id in dead:
            _lock_of(project, executor_id).unlink(missing_ok=True)
            with project.writing() as db:
                executors.end(db, executor_id, CRASHED.detail, crashed=True)
        _free_claims_without_a_run(project)


def _free_claims_without_a_run(project: Project) -> None:
    """These come from a file that was committed in mid-run, or outlived its database."""
    with project.reading() as db:
        if not _claims_without_a_run(db):
            return
    with project.writing() as db:
        freed = [
            changes.move(db, issue, OPEN, assignee=None) for issue in _claims_without_a_run(db)
        ]
    for issue in freed:
        project.note("recovery", f"Freed {issue.id}, whose claim no executor here holds.")


def _claims_without_a_run(db: Connection) -> list[Issue]:
    stale = f"i.status = 'in_progress' AND {ASSIGNED_TO_US} AND NOT {HAS_LIVE_RUN}"
    return queries.matching(db, where=stale, order="i.assignee")


def _lock_of(project: Project, executor_id: str) -> Path:
    return project.state / "executors" / f"{executor_id}.lock"
