"""Executors: one row for each start of `vc execute`.

One that starts soon after another crashed carries on that one's *night*: limits count for both.
"""

import os
from typing import NamedTuple

from storage import times
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run

SOON = 12 * times.HOUR
_OF_THE_NIGHT = """executor_id IN (
    SELECT id FROM executors WHERE night = (SELECT night FROM executors WHERE id = :id))"""


class Tally(NamedTuple):
    started_at: int
    missions: int
    cost_usd: float


class Stint(NamedTuple):
    id: str
    started_at: int
    ended_at: int | None
    stop_reason: str | None
    crashed: bool | None
    max_cost: float | None
    max_daily_cost: float | None
    last_seen: int


def begin(db: Connection, executor_id: str, **caps: float | None) -> None:
    """Call it after recovery, which is what finds that the last executor crashed."""
    night = db.value(
        """SELECT night FROM executors e
           WHERE crashed AND started_at = (
                     SELECT max(started_at) FROM executors
                     WHERE ended_at IS NOT NULL AND night != '')
             AND NOT EXISTS (SELECT 1 FROM executors WHERE night = e.night AND ended_at IS NULL)
             AND coalesce((SELECT max(started_at) FROM runs WHERE executor_id = e.id), started_at)
                 > :recently""",
        recently=times.now() - SOON,
    )
    _add(db, executor_id, night or executor_id, **caps)


def begin_errand(db: Connection, executor_id: str) -> None:
    """A person's one run is part of no night, and so neither carries one on nor ends one."""
    _add(db, executor_id, night="")


def end(db: Connection, executor_id: str, reason: str, *, crashed: bool = False) -> None:
    db.run(
        """UPDATE executors SET ended_at = :now, stop_reason = :reason, crashed = :crashed
           WHERE id = :id AND ended_at IS NULL""",
        id=executor_id,
        now=times.now(),
        reason=reason,
        crashed=crashed,
    )


def has_any(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM executors LIMIT 1"))


def not_ended(db: Connection) -> list[str]:
    return db.column("SELECT id FROM executors WHERE ended_at IS NULL")


def latest_night(db: Connection) -> list[Stint]:
    """Its executors, oldest first."""
    rows = db.rows(
        """SELECT id, started_at, ended_at, stop_reason, crashed, max_cost, max_daily_cost,
                  coalesce((SELECT max(at) FROM events WHERE executor_id = e.id), started_at)
           FROM executors e
           WHERE night = (
               SELECT night FROM executors WHERE night != '' ORDER BY started_at DESC LIMIT 1)
           ORDER BY started_at"""
    )
    return [Stint(*row) for row in rows]


def tally(db: Connection, executor_id: str) -> Tally:
    [row] = db.rows(
        f"""SELECT (SELECT first.started_at FROM executors e JOIN executors first
                    ON first.id = e.night WHERE e.id = :id),
                   count(DISTINCT issue_id), coalesce(sum(cost_usd), 0)
            FROM runs WHERE {_OF_THE_NIGHT}""",
        id=executor_id,
    )
    return Tally(*row)


def failures_in_a_row(db: Connection, executor_id: str) -> list[Run]:
    """The night's failed runs since the last that ended well. Interruptions count as neither."""
    last_good = db.value(
        f"""SELECT ended_at FROM runs WHERE {_OF_THE_NIGHT} AND ended_at IS NOT NULL
            AND outcome NOT IN ('failed', 'interrupted') ORDER BY ended_at DESC LIMIT 1""",
        id=executor_id,
    )
    failed = f"{_OF_THE_NIGHT} AND outcome = 'failed' AND ended_at > :since"
    return runs.select(db, failed, id=executor_id, since=last_good or 0)


def _add(db: Connection, executor_id: str, night: str, **caps: float | None) -> None:
    db.add(
        "executors", id=executor_id, night=night, pid=os.getpid(), started_at=times.now(), **caps
    )
