"""The metrics that are tables: by stage, by agent and by assessed confidence."""

import json
from bisect import bisect_right
from collections import defaultdict
from statistics import mean

from executor.outcome import Outcome
from executor.reports.history import History, is_success
from executor.reports.totals import cost_of, pass_rate, ratio
from storage.database import Connection
from storage.ledger.runs import RUNNING, Run
from storage.model import Json

BANDS = (0.0, 0.5, 0.7, 0.9, 1.0)


def stages(db: Connection, since: int) -> list[Json]:
    """The slowest first."""
    rows = db.rows(
        """SELECT stage, count(*), sum(seconds) FROM (
               SELECT phase AS stage, seconds, at FROM agent_calls
               UNION ALL
               SELECT CASE WHEN run_id IS NULL THEN 'baseline' ELSE 'gates' END, seconds, at
               FROM gate_results) AS steps
           WHERE at >= :since GROUP BY stage ORDER BY 3 DESC, 1""",
        since=since,
    )
    return [
        {"stage": stage, "count": count, "seconds": seconds, "mean_s": seconds / count}
        for stage, count, seconds in rows
    ]


def agents(history: History) -> list[Json]:
    theirs: dict[str, list[Run]] = defaultdict(list)
    for run in history.by_agents:
        theirs[run.agent].append(run)
    return [
        {
            "agent": agent,
            "runs": len(runs),
            "successful": sum(map(is_success, runs)),
            "failed": sum(run.outcome == Outcome.FAILED for run in runs),
            "gate_pass_rate": pass_rate(runs),
            "cost_usd": cost_of(runs),
        }
        for agent, runs in sorted(theirs.items())
    ]


def confidence(db: Connection, history: History) -> list[Json]:
    """An assessment gives the chance that one attempt settles the issue: that of its own run."""
    unsettled = (RUNNING, Outcome.INTERRUPTED)
    settled = {run.id: run for run in history.runs if run.outcome not in unsettled}
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    sql = "SELECT run_id, answer FROM opinions WHERE phase = 'assess' AND verdict = 'proceed'"
    for run_id, answer in db.rows(sql):
        if run_id in settled:
            chance = json.loads(answer)["confidence"]
            bands[bisect_right(BANDS[1:-1], chance)].append((chance, is_success(settled[run_id])))
    return [
        {
            "from": BANDS[band],
            "to": BANDS[band + 1],
            "runs": len(bets),
            "assessed": mean(chance for chance, _ in bets),
            "actual": ratio(sum(won for _, won in bets), len(bets)),
        }
        for band, bets in sorted(bands.items())
    ]
