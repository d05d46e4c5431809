"""The merge queue's rows, which all executors share."""

from enum import StrEnum, auto
from typing import NamedTuple

from storage.database import Connection, Row

TOPIC = "queue"
_WITH_EXECUTORS = "queue q JOIN runs r ON r.id = q.run_id JOIN executors e ON e.id = r.executor_id"


class Stage(StrEnum):
    JOINED = auto()
    STACKED = auto()  # waiting for the gates, or in them
    IN_REVIEW = auto()  # it passed the gates
    PASSED = auto()
    FAILED = auto()  # a gate, or with no commit a conflict


class Entry(NamedTuple):
    run_id: str
    stage: str = Stage.JOINED
    parent: str | None = None
    commit_id: str | None = None
    clone: str | None = None  # where its gates run


def join(db: Connection, run_id: str, target: str) -> None:
    db.add("queue", run_id=run_id, target=target, stage=Stage.JOINED)


def update(db: Connection, entry: Entry) -> None:
    db.run(
        """UPDATE queue SET stage = :stage, parent = :parent, commit_id = :commit_id
           WHERE run_id = :run_id""",
        **entry._asdict(),
    )
    db.notify(TOPIC)


def leave(db: Connection, run_id: str) -> None:
    if db.run("DELETE FROM queue WHERE run_id = :id", id=run_id):
        db.notify(TOPIC)


def overtake(db: Connection, run_id: str) -> bool:
    """Take a run out of the queue, unless its review has ended meanwhile."""
    sql = "DELETE FROM queue WHERE run_id = :id AND stage = :stage"
    if is_out := bool(db.run(sql, id=run_id, stage=Stage.IN_REVIEW)):
        db.notify(TOPIC)
    return is_out


def entries(db: Connection, target: str) -> list[Entry]:
    sql = f"""SELECT q.run_id, q.stage, q.parent, q.commit_id, e.clone FROM {_WITH_EXECUTORS}
              WHERE q.target = :target ORDER BY q.id"""
    return [Entry(*row) for row in db.stream(sql, target=target)]


def holders(db: Connection, *, other_than: str, clone: str | None = None) -> list[Row]:
    """Return other executors' queued runs and their pids. A pid is valid only in its clone."""
    return db.rows(
        f"""SELECT q.run_id, e.pid FROM {_WITH_EXECUTORS}
            WHERE e.id != :executor {"AND e.clone = :clone" if clone else ""}""",
        executor=other_than,
        clone=clone,
    )
