"""Compute the metrics from the runs. `docs/metrics.md` defines each one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from executor.outcome import Outcome
from executor.reports import breakdowns
from executor.reports.goals import MEASURES
from executor.reports.history import History, read_history, successful_missions
from executor.reports.totals import Span, cost_of, covered, pass_rate, ratio
from storage import times
from storage.database import Connection
from storage.model import Json

POINTS = 16  # in a series, at most


class Metrics(NamedTuple):
    missions_total: int
    missions_successful: int
    runs_total: int
    gate_pass_rate: float | None
    human_intervention_rate: float | None
    longest_autonomous_run_s: float
    convergence: float | None
    cost_usd: float | None
    strays_found: int
    first_try_pass_rate: float | None
    lead_time_s: float | None
    cost_per_landed_usd: float | None


def measure(db: Connection) -> Metrics:
    return _metrics_of(read_history(db))


def metrics_report(db: Connection, since: int | None = None) -> Json:
    """Return each measure at the top level, and again in `measures` with its goal and series."""
    history = read_history(db, since or 0)
    values = _metrics_of(history)._asdict()
    points = _points(history)
    past = [_metrics_of(point)._asdict() for point in points]
    return values | {
        "since": None if since is None else times.format_utc(since),
        "measures": [
            it.judged(values[it.key]) | {"series": [then[it.key] for then in past]}
            for it in MEASURES
        ],
        "series_at": [times.format_utc(point.runs[-1].started_at) for point in points],
        "stages": breakdowns.stages(db, since or 0),
        "agents": breakdowns.agents(history),
        "confidence": breakdowns.confidence(db, history),
    }


def _points(history: History) -> list[History]:
    """Sample the history at equal numbers of runs. Equal times would mostly be idle."""
    starts = sorted({run.started_at for run in history.runs})
    steps = sorted({len(starts) * step // POINTS for step in range(POINTS)} - {0})
    return [*(history.before(starts[step]) for step in steps), history] if starts else []


def _metrics_of(history: History) -> Metrics:
    missions = {run.issue_id for run in history.runs}
    successes = successful_missions(history)
    helped = missions & {each.issue_id for each in history.interventions}
    landed = sum(run.outcome == Outcome.LANDED for run in successes.values())
    lead_times = [
        max(run.ended_at - history.created_at[issue_id], 0) / times.SECOND
        for issue_id, run in successes.items()
        if run.ended_at and issue_id in history.created_at
    ]
    cost = cost_of(history.runs)
    return Metrics(
        missions_total=len(missions),
        missions_successful=len(successes),
        runs_total=len(history.runs),
        gate_pass_rate=pass_rate(history.by_agents),
        human_intervention_rate=ratio(len(helped), len(missions)),
        longest_autonomous_run_s=_longest_autonomous_run(history) / times.SECOND,
        convergence=ratio(len(history.filings), len(successes)),
        cost_usd=cost,
        strays_found=sum(count for _, count in history.strays),
        first_try_pass_rate=_first_try_pass_rate(history),
        lead_time_s=median(lead_times) if lead_times else None,
        cost_per_landed_usd=ratio(cost, landed),
    )


def _first_try_pass_rate(history: History) -> float | None:
    first = {it.issue_id: it for it in reversed(history.by_agents) if it.gates_passed is not None}
    clean = [run for run in first.values() if run.gates_passed and run.id not in history.repaired]
    return ratio(len(clean), len(first))


def _longest_autonomous_run(history: History) -> int:
    cuts = sorted(each.at for each in history.interventions)
    stretches: dict[tuple[str, int], list[Span]] = defaultdict(list)
    for run in history.by_agents:
        if run.ended_at:
            first = bisect_right(cuts, run.started_at)
            inside = cuts[first : bisect_left(cuts, run.ended_at)]
            pieces = pairwise([run.started_at, *inside, run.ended_at])
            for stretch, piece in enumerate(pieces, first):
                stretches[run.executor_id, stretch].append(piece)
    return max(map(covered, stretches.values()), default=0)
