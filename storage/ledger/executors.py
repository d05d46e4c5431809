"""Executors: one row for each start of `vc execute`."""

import os

from storage import times
from storage.database import Connection


def begin(db: Connection, executor_id: str) -> None:
    db.add("executors", id=executor_id, pid=os.getpid(), started_at=times.now())


def end(db: Connection, executor_id: str, reason: str, *, crashed: bool = False) -> None:
    db.run(
        """UPDATE executors SET ended_at = :now, stop_reason = :reason, crashed = :crashed
           WHERE id = :id AND ended_at IS NULL""",
        id=executor_id,
        now=times.now(),
        reason=reason,
        crashed=crashed,
    )


def not_ended(db: Connection) -> list[str]:
    return db.column("SELECT id FROM executors WHERE ended_at IS NULL")
