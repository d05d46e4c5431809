"""Arithmetic that the reports share. An unknown value is None, never zero."""

from collections.abc import Iterable

from storage.ledger.runs import Run

Span = tuple[int, int]


def ratio(part: float | None, whole: int) -> float | None:
    return part / whole if whole and part is not None else None


def cost_of(runs: Iterable[Run]) -> float | None:
    costs = [run.cost_usd for run in runs if run.cost_usd is not None]
    return round(sum(costs), 6) if costs else None


def pass_rate(runs: Iterable[Run]) -> float | None:
    verdicts = [run.gates_passed for run in runs if run.gates_passed is not None]
    return ratio(sum(verdicts), len(verdicts))


def covered(spans: Iterable[Span]) -> int:
    """Return the time inside at least one span, so that parallel runs count once."""
    total = reached = 0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
