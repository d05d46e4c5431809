"""Mission metrics, worked out from the runs. `docs/metrics.md` defines each one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from executor.outcome import CLOSING, PERSON
from storage import times
from storage.database import Connection
from storage.ledger import discoveries, events, runs
from storage.ledger.discoveries import FILING_FATES
from storage.ledger.runs import Run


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


def measure(db: Connection) -> Metrics:
    history = runs.select(db)
    missions = {run.issue_id for run in history}
    successful = {run.issue_id for run in history if run.outcome in CLOSING}
    by_agents = [run for run in history if run.agent != PERSON]
    verdicts = [run.gates_passed for run in by_agents if run.gates_passed is not None]
    costs = [run.cost_usd for run in history if run.cost_usd is not None]
    filed = len(discoveries.select(db, "fate IN :fates", fates=FILING_FATES))
    filed += events.count_filed_for_gates(db)
    return Metrics(
        missions_total=len(missions),
        missions_successful=len(successful),
        runs_total=len(history),
        gate_pass_rate=_ratio(sum(verdicts), len(verdicts)),
        human_intervention_rate=_ratio(
            len({r.issue_id for r in history if r.parked}), len(missions)
        ),
        longest_autonomous_run_s=_longest_autonomous_run(by_agents) / times.SECOND,
        convergence=_ratio(filed, len(successful)),
        cost_usd=round(sum(costs), 6) if costs else None,
        strays_found=events.count_strays(db),
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _longest_autonomous_run(history: list[Run]) -> int:
    interventions = sorted(run.ended_at for run in history if run.parked and run.ended_at)
    stretches: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for run in history:
        if run.ended_at:
            stretch = bisect_left(interventions, run.ended_at)
            begins = max(run.started_at, interventions[stretch - 1] if stretch else 0)
            stretches[run.executor_id, stretch].append((begins, run.ended_at))
    return max(map(_covered, stretches.values()), default=0)


def _covered(spans: Iterable[tuple[int, int]]) -> int:
    """The time inside at least one span: runs side by side count once."""
    total = reached = 0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
