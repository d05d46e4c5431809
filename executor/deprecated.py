"""Released names that the executor no longer uses."""

from collections.abc import Callable, Sequence
from typing import Annotated

from fastapi import Depends, Request

from executor.outcome import EndRun, RunResult
from executor.project import Project, open_project
from executor.project.repository import Repository
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.findings import held_by_guard
from executor.run.steps.gates import run_gates_on_draft
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.merge_queue import Verify, land_via_queue
from executor.sandbox.record import Record
from executor.sandbox.surroundings import find_surroundings
from executor.web.backlog import outline
from storage.ledger.events import EventKind
from storage.model import Json

TASK_FILED = EventKind.TASK_FILED
Checks = Sequence[Callable[[], None]]


def land_in_turn(job: RunState, change: str, *, after_gates: Checks) -> RunResult:
    if job.objections:
        raise EndRun(held_by_guard(job))
    return land_via_queue(job, change, _gates_then(job, after_gates))


def offer(job: RunState, change: str, *, after_gates: Checks) -> RunResult:
    return hold_for_review(job, change, _gates_then(job, after_gates))


def surround(project: Repository, record: Record, setup: str | None) -> None:
    find_surroundings(project, record, setup).put_beside(record)


def get_backlog(project: Project, limit: int = 200) -> Json:
    with project.reading() as db:
        return outline(db, limit)


def _fresh_project(request: Request) -> Project:
    return open_project(start=request.app.state.project.home)


FreshProject = Annotated[Project, Depends(_fresh_project)]


def _gates_then(job: RunState, checks: Checks) -> Verify:
    remaining, objections = iter(checks), list[RepairNeeded]()

    def verify(is_outdated: Callable[[], bool]) -> None:
        run_gates_on_draft(job, is_outdated)
        if objections:
            raise objections[0]
        try:
            for check in remaining:
                check()
        except RepairNeeded as objection:
            objections.append(objection)
            raise

    return verify
