"""The merge queue's rows, which all executors share."""

from enum import StrEnum, auto
from typing import NamedTuple

from storage.database import Connection, Row


class Stage(StrEnum):
    JOINED = auto()
    STACKED = auto()  # waiting for the gates, or in them
    PASSED = auto()
    FAILED = auto()  # a gate, a review, or with no commit a conflict


class Entry(NamedTuple):
    run_id: str
    stage: str = Stage.JOINED
    parent: str | None = None
    commit_id: str | None = None


def join(db: Connection, run_id: str, target: str) -> None:
    db.add("queue", run_id=run_id, target=target, stage=Stage.JOINED)


def update(db: Connection, entry: Entry) -> None:
    db.run(
        """UPDATE queue SET stage = :stage, parent = :parent, commit_id = :commit_id
           WHERE run_id = :run_id""",
        **entry._asdict(),
    )


def leave(db: Connection, run_id: str) -> None:
    db.run("DELETE FROM queue WHERE run_id = :id", id=run_id)


def entries(db: Connection, target: str) -> list[Entry]:
    sql = "SELECT run_id, stage, parent, commit_id FROM queue WHERE target = :target ORDER BY id"
    return [Entry(*row) for row in db.stream(sql, target=target)]


def holders(db: Connection, *, other_than: str) -> list[Row]:
    """Each entry's run, and the pid of its executor."""
    return db.rows(
        """SELECT q.run_id, e.pid FROM queue q JOIN runs r ON r.id = q.run_id
           JOIN executors e ON e.id = r.executor_id WHERE e.id != :executor""",
        executor=other_than,
    )
