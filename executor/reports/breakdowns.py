"""The metrics that are tables: by stage, by agent and by assessed confidence."""

from bisect import bisect_right
from collections import defaultdict
from statistics import mean

from executor.outcome import Cause, Outcome
from executor.reports.history import History, final_runs, is_success
from executor.reports.totals import cost_of, pass_rate, ratio
from storage.database import Connection
from storage.ledger import statistics
from storage.ledger.runs import Run
from storage.model import Json

BANDS = (0.0, 0.5, 0.7, 0.9, 1.0)


def stages(db: Connection, since: int) -> list[Json]:
    """Return the time spent in each stage, slowest first."""
    return [
        {"stage": stage, "count": count, "seconds": seconds, "mean_s": seconds / count}
        for stage, count, seconds in statistics.time_by_stage(db, since)
    ]


def agents(history: History) -> list[Json]:
    by_agent: dict[str, list[Run]] = defaultdict(list)
    for run in history.by_agents:
        by_agent[run.agent].append(run)
    final = final_runs(history)
    return [
        {
            "agent": agent,
            "runs": len(runs),
            "successful": sum(is_success(final[run.id]) for run in runs),
            "failed": sum(run.outcome == Outcome.FAILED for run in runs),
            "gate_pass_rate": pass_rate(runs),
            "cost_usd": cost_of(runs),
        }
        for agent, runs in sorted(by_agent.items())
    ]


def confidence(db: Connection, history: History) -> list[Json]:
    """Compare assessed confidence with actual success, in bands.

    An assessment predicts a single attempt, so it is judged by that run, or by its approval.
    """
    finished = {key: run for key, run in final_runs(history).items() if _is_decided(run)}
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for run_id, chance in statistics.assessed_confidences(db):
        if run_id in finished:
            bands[bisect_right(BANDS[1:-1], chance)].append((chance, is_success(finished[run_id])))
    return [
        {
            "from": BANDS[band],
            "to": BANDS[band + 1],
            "runs": len(results),
            "assessed": mean(chance for chance, _ in results),
            "actual": ratio(sum(succeeded for _, succeeded in results), len(results)),
        }
        for band, results in sorted(bands.items())
    ]


def _is_decided(run: Run) -> bool:
    """Whether the work has been judged. Held work has not, nor has work that was cut short."""
    if run.revised_at or run.cause == Cause.QUESTION:
        return True
    return run.outcome not in (Outcome.RUNNING, Outcome.INTERRUPTED, Outcome.HELD)
