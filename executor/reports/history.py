"""The facts that metrics are made from. Expiry removes none of them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from executor.outcome import CLOSING, PERSON, ManualAction
from storage.database import Connection
from storage.ledger import events, runs
from storage.ledger.discoveries import FILING_FATES
from storage.ledger.runs import Run


class Intervention(NamedTuple):
    at: int
    issue_id: str | None


@dataclass(frozen=True)
class History:
    runs: list[Run]
    interventions: list[Intervention]
    filings: list[int]  # when the executor filed each issue
    strays: list[tuple[int, int]]  # when, and how many
    repaired: set[str]  # the runs that had a repair round
    created_at: dict[str, int]  # by issue

    @property
    def by_agents(self) -> list[Run]:
        return [run for run in self.runs if run.agent != PERSON]

    def before(self, moment: int) -> "History":
        """The runs that had started by then, each with its eventual result."""
        return replace(
            self,
            runs=[run for run in self.runs if run.started_at < moment],
            interventions=[each for each in self.interventions if each.at < moment],
            filings=[at for at in self.filings if at < moment],
            strays=[(at, count) for at, count in self.strays if at < moment],
        )


def is_success(run: Run) -> bool:
    return run.outcome in CLOSING and not run.undone_at and run.errand != ManualAction.UNDO


def read_history(db: Connection, since: int = 0) -> History:
    found = runs.select(db, "started_at >= :since", since=since)
    discovered = db.column(
        """SELECT r.ended_at FROM discoveries d JOIN runs r ON r.id = d.run_id
           WHERE d.fate IN :fates AND r.started_at >= :since AND r.ended_at IS NOT NULL""",
        fates=FILING_FATES,
        since=since,
    )
    for_gates = events.of_kinds(db, events.FILINGS, since)
    takeovers = events.of_kinds(db, ["takeover"], since)
    creations = "SELECT id, created_at FROM issues WHERE id IN (SELECT issue_id FROM runs)"
    return History(
        runs=found,
        interventions=[
            *(Intervention(at, run.issue_id) for run in found for at in _intervened_at(run) if at),
            *(Intervention(event.at, event.issue_id) for event in takeovers),
        ],
        filings=[*discovered, *(event.at for event in for_gates)],
        strays=[(it.at, it.data["count"]) for it in events.of_kinds(db, ["strays"], since)],
        repaired=set(db.column("SELECT run_id FROM agent_calls WHERE phase = 'repair'")),
        created_at={row[0]: row[1] for row in db.stream(creations)},
    )


def _intervened_at(run: Run) -> tuple[int | None, ...]:
    return (
        run.ended_at if run.parked else None,
        run.started_at if run.errand in (ManualAction.UNDO, ManualAction.SUBMIT) else None,
        run.undone_at,
    )
