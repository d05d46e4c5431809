"""What a rehearsal found: each case, each skipped commit, and the totals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from executor.rehearsal.history import PastCommit
from storage.ledger.evidence import Doubt
from storage.ledger.runs import Run
from storage.model import Json


class Verdict(StrEnum):
    RIGHT = auto()
    WRONG = auto()
    NOT_LANDED = auto()


HIDDEN_TESTS = {Verdict.RIGHT: "passed", Verdict.WRONG: "failed", Verdict.NOT_LANDED: None}


@dataclass(frozen=True)
class Case:
    """One agent's work on one commit."""

    commit: PastCommit
    agent: str
    runs: Sequence[Run]
    is_unfinished: bool  # its issue is still open, as when the money ran out between attempts
    verdict: Verdict
    failure: str | None = None  # of the hidden tests

    @property
    def deciding_run(self) -> Run:
        return ([run for run in self.runs if run.has_landed] or self.runs)[-1]

    @property
    def doubts(self) -> list[Doubt]:
        landings = [run for run in self.runs if run.has_landed]
        return [doubt for run in landings or [self.deciding_run] for doubt in run.doubts]

    def as_json(self) -> Json:
        run = self.deciding_run
        return {
            "commit": self.commit.id,
            "outcome": run.outcome,
            "cause": run.cause,
            "hidden_tests": HIDDEN_TESTS[self.verdict],
            "verdict": self.verdict,
            "title": self.commit.title,
            "agent": self.agent,
            "runs": len(self.runs),
            "cost_usd": _sum(run.cost_usd for run in self.runs),
            "doubts": [doubt.as_json() for doubt in self.doubts],
            "detail": run.detail if self.verdict is Verdict.NOT_LANDED else self.failure,
        }


@dataclass
class Tally:
    agents: list[str]
    cases: list[Case] = field(default_factory=list)
    skipped: list[tuple[PastCommit, str]] = field(default_factory=list)
    # By agent. It includes what a case that was cut short had spent.
    costs: list[tuple[str, float | None]] = field(default_factory=list)
    ended_early: str | None = None

    @property
    def spent(self) -> float:
        return sum(cost or 0 for _, cost in self.costs)

    def as_json(self) -> Json:
        skipped = [{"commit": it.id, "title": it.title, "reason": why} for it, why in self.skipped]
        return {
            "cases": [case.as_json() for case in self.cases],
            **self._totals(self.agents),
            "agents": [{"agent": agent, **self._totals([agent])} for agent in self.agents],
            "skipped": skipped,
            "ended_early": self.ended_early,
        }

    def _totals(self, agents: list[str]) -> Json:
        cases = [case for case in self.cases if case.agent in agents]
        doubted = [case.verdict for case in cases if case.doubts]
        costs = [cost for agent, cost in self.costs if agent in agents]
        return {
            **{verdict.value: sum(it.verdict is verdict for it in cases) for verdict in Verdict},
            "cost_usd": _sum(costs) if costs else 0.0,
            "wrong_doubted": doubted.count(Verdict.WRONG),
            "right_doubted": doubted.count(Verdict.RIGHT),
        }


def _sum(costs: Iterable[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return round(sum(known), 6) if known else None
