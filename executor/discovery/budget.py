"""Limits on how many discoveries are filed, so that the backlog shrinks."""

from executor.agents.report import Relation
from executor.configuration.settings import DiscoverySettings
from executor.outcome import CLOSING
from storage import times
from storage.database import Connection
from storage.ledger import discoveries
from storage.ledger.discoveries import FILING_FATES, DiscoveryRow
from storage.terminal import counted


def exceeded(
    db: Connection,
    limits: DiscoverySettings,
    relation: Relation,
    generation: int,
    earlier: list[DiscoveryRow],
) -> str | None:
    """Name the limit that one more issue would exceed, if any. `earlier` are the same run's."""
    per_run, per_day = {
        "related": (limits.per_run, limits.per_day),
        "blocker": (limits.blockers_per_run, limits.blockers_per_day),
        "subtask": (limits.subtasks_per_run, limits.subtasks_per_day),
    }[relation]
    noun = "related issue" if relation == "related" else relation
    filed = sum(it.fate in FILING_FATES and it.relation == relation for it in earlier)
    if generation > limits.generations:
        return f"the limit of {counted(limits.generations, 'generation')}"
    if filed >= per_run:
        return f"the limit of {counted(per_run, noun)} a run"
    if filed + discoveries.filed_since(db, times.now() - times.DAY, relation) >= per_day:
        return f"the limit of {counted(per_day, noun)} a day"
    if relation != "blocker" and _is_diverging(db, limits.window):
        return (
            f"the limit on growth (the last {counted(limits.window, 'run')} filed more than they "
            "closed, so only blockers are filed)"
        )
    return None


def _is_diverging(db: Connection, window: int) -> bool:
    """Whether the last `window` runs filed more issues than they closed."""
    outcomes = discoveries.latest_outcomes(db, window)
    closed = sum(outcome in CLOSING for outcome in outcomes.values())
    return len(outcomes) == window and discoveries.filed_by(db, list(outcomes)) > closed
