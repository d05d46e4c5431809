"""Executors: one row for each start of `vc execute`.

Limits apply to a *night*, which is a group of executors. One that starts soon after another
crashed, or after one in another clone began, joins that one's night. `vc report` takes a
wider view, in `executor/reports/night.py`.
"""

import os
from typing import Any, NamedTuple

from storage import times
from storage.database import Connection
from storage.ledger import locks, runs
from storage.ledger.runs import Run

SOON = 12 * times.HOUR
# The executors `e` that work in the night that `first` began: also those of other clones that have
# been going since an earlier one.
_IN_ITS_NIGHT = """(e.night = first.id OR e.night != '' AND e.clone != first.clone
    AND coalesce(e.ended_at, first.started_at) >= first.started_at)"""
_FIRST = "executors first WHERE first.id = (SELECT night FROM executors WHERE id = :id)"
_OF_THE_NIGHT = f"""executor_id IN (SELECT e.id FROM executors e, {_FIRST} AND {_IN_ITS_NIGHT})
    AND started_at >= (SELECT first.started_at FROM {_FIRST})"""
_ON_LEASE = "ended_at IS NULL AND lease_until >= :now"


class Totals(NamedTuple):
    started_at: int
    missions: int
    cost_usd: float


class ExecutorRow(NamedTuple):
    id: str
    started_at: int
    ended_at: int | None
    stop_reason: str | None
    crashed: bool | None
    max_cost: float | None
    max_daily_cost: float | None
    last_seen: int  # its end, or its last event if it crashed or has not ended
    clone: str | None = None
    night: str = ""


def begin(db: Connection, executor_id: str, **columns: Any) -> None:
    """Record an executor's start. Call it after recovery, which marks the last one as crashed."""
    night = _night_elsewhere(db, columns.get("clone")) or _night_of_a_crash(db)
    _add(db, id=executor_id, night=night or executor_id, **columns)


def _night_elsewhere(db: Connection, clone: str | None) -> Any:
    return db.value(
        f"""SELECT night FROM executors WHERE {_ON_LEASE} AND clone != :clone
            AND night IN (SELECT id FROM executors WHERE started_at > :recently)
            ORDER BY started_at DESC""",
        now=db.now(),
        clone=clone or "",
        recently=times.now() - SOON,
    )


def _night_of_a_crash(db: Connection) -> Any:
    return db.value(
        """SELECT night FROM executors e
           WHERE crashed AND started_at = (
                     SELECT max(started_at) FROM executors
                     WHERE ended_at IS NOT NULL AND night != '')
             AND NOT EXISTS (SELECT 1 FROM executors WHERE night = e.night AND ended_at IS NULL)
             AND coalesce((SELECT max(started_at) FROM runs WHERE executor_id = e.id), started_at)
                 > :recently""",
        recently=times.now() - SOON,
    )


def begin_manual(db: Connection, executor_id: str, **columns: Any) -> None:
    """Record the executor of a manual action, which neither joins a night nor ends one."""
    _add(db, id=executor_id, night="", **columns)


def end(db: Connection, executor_id: str, reason: str, *, crashed: bool = False) -> None:
    db.run(
        """UPDATE executors SET ended_at = :now, stop_reason = :reason, crashed = :crashed
           WHERE id = :id AND ended_at IS NULL""",
        id=executor_id,
        now=times.now(),
        reason=reason,
        crashed=crashed,
    )
    locks.release_all(db, executor_id)


def renew(db: Connection, executor_id: str, until: int) -> bool:
    """Extend the executor's lease. Return whether another had declared it dead."""
    db.run("UPDATE executors SET lease_until = :until WHERE id = :id", id=executor_id, until=until)
    revived = """UPDATE executors SET ended_at = NULL, stop_reason = NULL, crashed = NULL
                 WHERE id = :id AND crashed"""
    return bool(db.run(revived, id=executor_id))


def on_lease(db: Connection) -> list[str]:
    return db.column(f"SELECT id FROM executors WHERE {_ON_LEASE} ORDER BY id", now=db.now())


def clones_at_work(db: Connection, *, other_than: str) -> list[str]:
    sql = f"SELECT clone FROM executors WHERE {_ON_LEASE} AND clone != :clone AND night != ''"
    return db.column(sql, now=db.now(), clone=other_than)


def clone_of(db: Connection, executor_id: str) -> str | None:
    clone: str | None = db.value("SELECT clone FROM executors WHERE id = :id", id=executor_id)
    return clone


def has_any(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM executors LIMIT 1"))


def not_ended(db: Connection) -> list[str]:
    return db.column("SELECT id FROM executors WHERE ended_at IS NULL")


def latest_night(db: Connection) -> list[ExecutorRow]:
    """Return the executors that share their limits with the latest one, oldest first."""
    latest = "SELECT night FROM executors WHERE night != '' ORDER BY started_at DESC LIMIT 1"
    return _select(db, f", executors first WHERE {_IN_ITS_NIGHT} AND first.id = ({latest})")


def not_ended_before(db: Connection, moment: int) -> list[ExecutorRow]:
    """Return the executors that had not ended by then, oldest first, but no manual action's."""
    wanted = "WHERE e.night != '' AND coalesce(e.ended_at, :moment) >= :moment"
    return _select(db, wanted, moment=moment)


def _select(db: Connection, clauses: str, /, **parameters: Any) -> list[ExecutorRow]:
    """Read executors `e`. The events have no index by executor, so they are read only at need."""
    rows = db.rows(
        f"""SELECT e.id, e.started_at, e.ended_at, e.stop_reason, e.crashed,
                   e.max_cost, e.max_daily_cost,
                   CASE WHEN e.ended_at IS NOT NULL AND NOT e.crashed THEN e.ended_at ELSE
                   coalesce((SELECT max(at) FROM events WHERE executor_id = e.id), e.started_at)
                   END,
                   e.clone, e.night
            FROM executors e {clauses} ORDER BY e.started_at""",
        **parameters,
    )
    return [ExecutorRow(*row) for row in rows]


def totals(db: Connection, executor_id: str) -> Totals:
    """Return the start, the number of issues and the cost of the executor's night."""
    [row] = db.rows(
        f"""SELECT (SELECT first.started_at FROM {_FIRST}),
                   count(DISTINCT issue_id), coalesce(sum(cost_usd), 0)
            FROM runs WHERE {_OF_THE_NIGHT}""",
        id=executor_id,
    )
    return Totals(*row)


def failures_in_a_row(db: Connection, executor_id: str) -> list[Run]:
    """Return the night's failed runs since its last good one. Interruptions are ignored."""
    last_good = db.value(
        f"""SELECT ended_at FROM runs WHERE {_OF_THE_NIGHT} AND ended_at IS NOT NULL
            AND outcome NOT IN ('failed', 'interrupted') ORDER BY ended_at DESC LIMIT 1""",
        id=executor_id,
    )
    failed = f"{_OF_THE_NIGHT} AND outcome = 'failed' AND ended_at > :since"
    return runs.select(db, failed, id=executor_id, since=last_good or 0)


def _add(db: Connection, **columns: Any) -> None:
    db.add("executors", pid=os.getpid(), started_at=times.now(), **columns)
