"""The queries that only `vc status` and `vc show` need."""

import json
from typing import NamedTuple

from storage.database import Connection
from storage.model import EPIC, OPEN, Json
from storage.tracker import queries
from storage.tracker.queries import Filter


class ExecutorProcess(NamedTuple):
    pid: int
    started_at: int
    clone: str
    progress_at: int | None  # the latest of any of its runs


def executor_process(db: Connection, executor_id: str, here: str) -> ExecutorProcess | None:
    """Return an executor's process. One that recorded no clone is taken to be `here`."""
    sql = """SELECT pid, started_at, coalesce(clone, :here),
                    (SELECT max(coalesce(ended_at, progress_at, started_at))
                     FROM runs WHERE executor_id = :id)
             FROM executors WHERE id = :id"""
    return next((ExecutorProcess(*row) for row in db.rows(sql, id=executor_id, here=here)), None)


def last_stop(db: Connection) -> tuple[int, str | None] | None:
    """Return when and why an executor last ended. Manual actions do not count."""
    sql = """SELECT ended_at, stop_reason FROM executors WHERE ended_at IS NOT NULL AND night != ''
             ORDER BY ended_at DESC LIMIT 1"""
    return next(((at, reason) for at, reason in db.rows(sql)), None)


def count_open_work(db: Connection, scope: Filter) -> int:
    to_do = f"i.status = '{OPEN}' AND i.is_work AND i.issue_type != '{EPIC}'"
    return queries.count(db, scope, where=to_do)


def supervisor_answers(db: Connection, run_id: str) -> dict[str, Json]:
    """Return the supervisor's last answer in each phase of a run."""
    sql = "SELECT phase, answer FROM opinions WHERE run_id = :id ORDER BY id"
    return {phase: json.loads(answer) for phase, answer in db.rows(sql, id=run_id)}
