"""The latest night as a person sees it: one stretch of work, however many executors did it."""

from collections import Counter
from dataclasses import dataclass

from executor.cluster.liveness import is_alive
from executor.project import Project
from executor.reports.totals import cost_of, covered
from storage import times
from storage.database import Connection
from storage.ledger import calls, events, executors, runs
from storage.ledger.events import EventKind
from storage.ledger.executors import ExecutorRow
from storage.ledger.runs import Run
from storage.model import Json

DIED = "It died without saying why. `vc cleanup` saves its work."
QUIET = 8 * times.HOUR  # this long without an executor separates two nights
LONGEST = times.DAY  # or a cron job that never rests would make one endless night


@dataclass(frozen=True)
class Night:
    executors: list[ExecutorRow]  # oldest first
    ends: dict[str, int]  # by executor; now, for one that is alive
    alive: set[str]
    runs: list[Run]

    @property
    def started_at(self) -> int:
        return self.executors[0].started_at


def latest_night(project: Project, db: Connection) -> Night | None:
    """Return the latest night. It never splits executors that share their limits."""
    if not (sharing := executors.latest_night(db)):
        return None
    horizon = sharing[-1].started_at - LONGEST
    rows = executors.not_ended_before(db, min(horizon, sharing[0].started_at))
    alive = {it.id for it in rows if not it.ended_at and is_alive(project, it.id)}
    ends = {it.id: times.now() if it.id in alive else it.last_seen for it in rows}
    stretch = _last_stretch([it for it in rows if ends[it.id] >= horizon], ends)
    ids = {it.id for it in (*stretch, *sharing)}
    return Night([it for it in rows if it.id in ids], ends, alive, runs.of_executors(db, ids))


def _last_stretch(rows: list[ExecutorRow], ends: dict[str, int]) -> list[ExecutorRow]:
    first = reached = 0
    for index, row in enumerate(rows):
        if row.started_at - reached >= QUIET:
            first = index
        reached = max(reached, ends[row.id])
    return rows[first:]


def describe(project: Project, db: Connection, night: Night) -> Json:
    rows, ends, now = night.executors, night.ends, times.now()
    last = max(reversed(rows), key=lambda row: ends[row.id])
    whole = ends[last.id] - night.started_at
    up = covered((row.started_at, ends[row.id]) for row in rows)
    cut = ((it.started_at, min(it.ended_at or now, ends[it.executor_id])) for it in night.runs)
    newest = {it.clone: it.id for it in rows}
    restarted = {it.id for it in rows if it.crashed and it.id != newest[it.clone]}
    return {
        "started_at": times.format_utc(night.started_at),
        "ended_at": None if night.alive else times.format_utc(ends[last.id]),
        "alive": bool(night.alive),
        "clones": sorted({it.clone or project.clone for it in rows}),
        "executors": [_executor(night, it) | {"restarted": it.id in restarted} for it in rows],
        "stop_reason": None if night.alive else last.stop_reason or DIED,
        "restarts": len(restarted),
        "seconds": whole / times.SECOND,
        "waiting_s": max(up - covered(cut), 0) / times.SECOND,
        "between_s": (whole - up) / times.SECOND,
        "asleep_s": _seconds_asleep(db, night),
        "runs": len(night.runs),
        "outcomes": dict(Counter(run.outcome for run in night.runs)),
        "cost_usd": cost_of(night.runs),
        "max_cost_usd": last.max_cost,
        "budgets": len({it.night for it in rows}),
        "daily_cost_usd": calls.spent_since(db, now - times.DAY),
        "max_daily_cost_usd": last.max_daily_cost or project.settings.max_daily_cost,
    }


def _executor(night: Night, row: ExecutorRow) -> Json:
    has_ended = row.id not in night.alive
    return {
        "id": row.id,
        "clone": row.clone,
        "started_at": times.format_utc(row.started_at),
        "ended_at": times.format_utc(night.ends[row.id]) if has_ended else None,
        "stop_reason": (row.stop_reason or DIED) if has_ended else None,
    }


def _seconds_asleep(db: Connection, night: Night) -> float:
    """Total the time asleep. Overlaps count once, as executors on one machine sleep together."""
    gaps = events.of_kinds(db, [EventKind.GAP], night.started_at)
    spans = ((gap.at - int(gap.data["seconds"] * times.SECOND), gap.at) for gap in gaps)
    return covered(spans) / times.SECOND
