"""Runs: one row for each attempt on an issue."""

from dataclasses import dataclass, fields
from typing import Any

from storage import times
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import Json
from storage.tracker.ids import random_digits

RUNNING = "running"


@dataclass(frozen=True)
class Run:
    id: str
    name: str | None
    issue_id: str
    attempt: int
    agent: str
    executor_id: str
    target: str
    started_at: int
    ended_at: int | None
    outcome: str
    cause: str | None
    detail: str | None
    parked: bool | None
    report: str | None
    matches: str | None
    session_id: str | None
    progress_at: int | None
    last_action: str | None
    cost_usd: float | None
    gates_passed: bool | None
    proven: bool | None
    intended_outcome: str | None
    commit_id: str | None
    pull_request: str | None
    accepted_at: int | None
    undone_at: int | None
    errand: str | None
    saved_ref: str | None
    fence: int | None = None

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "issue": self.issue_id,
            "attempt": self.attempt,
            "agent": self.agent,
            "outcome": self.outcome,
            "cause": self.cause,
            "detail": self.detail,
            "started_at": times.format_utc(self.started_at),
            "ended_at": times.format_utc(self.ended_at) if self.ended_at else None,
            "commit": self.commit_id if self.ended_at else None,
            "verified": bool(self.gates_passed),
            "proven": None if self.proven is None else bool(self.proven),
            "saved_ref": self.saved_ref,
            "cost_usd": self.cost_usd,
        }


_COLUMNS = ", ".join(field.name for field in fields(Run))


def begin(db: Connection, *, issue_id: str, agent: str, executor_id: str, target: str) -> Run:
    run_id = f"r-{random_digits(8)}"
    last_fence = db.value("SELECT max(fence) FROM runs WHERE issue_id = :id", id=issue_id) or 0
    db.add(
        "runs",
        id=run_id,
        name=db.value("SELECT max(name) FROM runs WHERE issue_id = :id", id=issue_id),
        issue_id=issue_id,
        attempt=db.value("SELECT count(*) + 1 FROM runs WHERE issue_id = :id", id=issue_id),
        agent=agent,
        executor_id=executor_id,
        target=target,
        started_at=times.now(),
        outcome=RUNNING,
        fence=max(db.now(), last_fence + 1),  # a time, so that it still rises in a new database
    )
    return get(db, run_id)


def update(db: Connection, run_id: str, /, **columns: Any) -> None:
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    db.run(f"UPDATE runs SET {assignments} WHERE id = :run_id", run_id=run_id, **columns)


def is_running(db: Connection, run_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM runs WHERE id = :id AND ended_at IS NULL", id=run_id))


def running_elsewhere(db: Connection, clone: str) -> list[Run]:
    elsewhere = "executor_id IN (SELECT id FROM executors WHERE clone != :clone)"
    return select(db, f"outcome = 'running' AND {elsewhere}", clone=clone)


def forget_saved_refs(db: Connection, refs: list[str]) -> None:
    db.run("UPDATE runs SET saved_ref = NULL WHERE saved_ref IN :refs", refs=refs)


def get(db: Connection, run_id: str) -> Run:
    [run] = select(db, "id = :id", id=run_id)
    return run


def named(db: Connection, id_or_name: str) -> Run:
    """A name follows its issue's retries, so it gives the latest."""
    if found := select(db, "id = :key", key=id_or_name) or with_name(db, id_or_name):
        return found[-1]
    raise InvalidInput(f"No run has the id or name {id_or_name!r}. `vc runs` lists them.")


def with_name(db: Connection, name: str) -> list[Run]:
    return select(db, "name = :name", name=name)


def of_issue(db: Connection, issue_id: str) -> list[Run]:
    return select(db, "issue_id = :id", id=issue_id)


def standing_landing(db: Connection, issue_id: str) -> Run | None:
    """The issue's latest landing that has not been undone."""
    landed = (run for run in reversed(of_issue(db, issue_id)) if run.commit_id and run.ended_at)
    return next((run for run in landed if not run.undone_at and run.errand != "undo"), None)


def unaccepted(db: Connection, target: str | None = None) -> list[Run]:
    landed = select(db, "commit_id IS NOT NULL AND ended_at IS NOT NULL AND accepted_at IS NULL")
    return [run for run in landed if target in (None, run.target)]


def running(db: Connection) -> list[Run]:
    return select(db, "id IN (SELECT id FROM runs WHERE outcome = 'running')")


def latest(db: Connection) -> Run | None:
    return next(iter(select(db, "started_at = (SELECT max(started_at) FROM runs)")), None)


def select(db: Connection, condition: str = "TRUE", /, **parameters: Any) -> list[Run]:
    """The runs that meet a condition, oldest first."""
    sql = f"SELECT {_COLUMNS} FROM runs WHERE {condition} ORDER BY started_at, attempt"
    return [Run(*row) for row in db.stream(sql, **parameters)]
