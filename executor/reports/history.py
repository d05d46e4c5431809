"""The records that metrics are computed from. Retention never deletes them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from executor.outcome import CLOSING, ManualAction
from storage.database import Connection
from storage.ledger import events, runs, statistics
from storage.ledger.events import EventKind
from storage.ledger.runs import Run


class Intervention(NamedTuple):
    at: int
    issue_id: str | None


@dataclass(frozen=True)
class History:
    runs: list[Run]
    interventions: list[Intervention]
    filings: list[int]  # when the executor filed each issue
    strays: list[tuple[int, int]]  # when orphan processes were killed, and how many
    repaired: set[str]  # the runs that had a repair round
    created_at: dict[str, int]  # by issue

    @property
    def by_agents(self) -> list[Run]:
        return [run for run in self.runs if not run.is_manual]

    def before(self, moment: int) -> "History":
        """Return the history up to a moment. A run that had started keeps its eventual result."""
        return replace(
            self,
            runs=[run for run in self.runs if run.started_at < moment],
            interventions=[each for each in self.interventions if each.at < moment],
            filings=[at for at in self.filings if at < moment],
            strays=[(at, count) for at, count in self.strays if at < moment],
        )


def is_success(run: Run) -> bool:
    return run.outcome in CLOSING and not (run.undone_at or run.is_undo or run.is_sent_back)


def successful_missions(history: History) -> dict[str, Run]:
    """Return the run that made each mission a success. A revision puts it in question again."""
    found = {}
    for run in history.runs:
        if is_success(run):
            found[run.issue_id] = run
        elif run.revised_at:
            found.pop(run.issue_id, None)
    return found


def final_runs(history: History) -> dict[str, Run]:
    """Return, by id, the run that decided each agent's run: its approval, or else itself."""
    final, latest = {}, {}
    for run in history.runs:
        has_landed = run.commit_id or run.is_sent_back
        if not run.is_manual:
            final[run.id], latest[run.issue_id] = run, run.id
        elif run.errand == ManualAction.APPROVE and has_landed and run.issue_id in latest:
            final[latest[run.issue_id]] = run
    return final


def read_history(db: Connection, since: int = 0) -> History:
    found = runs.started_since(db, since)
    for_gates = events.of_kinds(db, events.FILINGS, since)
    steps_in = events.of_kinds(db, [EventKind.TAKEOVER, EventKind.REVISED], since)
    orphans = events.of_kinds(db, [EventKind.STRAYS], since)
    return History(
        runs=found,
        interventions=[
            *(Intervention(at, run.issue_id) for run in found for at in _intervened_at(run) if at),
            *(Intervention(event.at, event.issue_id) for event in steps_in),
        ],
        filings=[*statistics.filing_times(db, since), *(event.at for event in for_gates)],
        strays=[(event.at, event.data["count"]) for event in orphans],
        repaired=statistics.repaired_run_ids(db),
        created_at=statistics.issue_creation_times(db),
    )


def _intervened_at(run: Run) -> tuple[int | None, ...]:
    return (
        run.ended_at if run.parked else None,
        run.started_at if run.errand in (ManualAction.UNDO, ManualAction.SUBMIT) else None,
        run.undone_at,
    )
