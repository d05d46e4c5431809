"""`vc runs` and `vc metrics`."""

from typing import Annotated

import typer

from executor.cli.options import AsJson
from executor.cli.progress import OUTCOME_STYLES
from executor.durations import spell_duration
from executor.insight.metrics import Metrics, measure
from executor.project import open_project
from storage import times
from storage.cli.display import Cell, cell, show, table
from storage.ledger import runs as ledger
from storage.ledger.runs import Run
from storage.terminal import write_json
from storage.tracker import lookup


def runs(
    issue: Annotated[str | None, typer.Option(help="Only this issue's.", metavar="ID")] = None,
    as_json: AsJson = False,
) -> None:
    """List every attempt, oldest first."""
    with open_project().reading() as db:
        found = ledger.of_issue(db, lookup.get(db, issue).id) if issue else ledger.select(db)
    if as_json:
        write_json([run.as_json() for run in found])
    elif found:
        show(table(("Run", "Issue", "Started", "Took", "Cost", "Outcome"), map(_row, found)))
    else:
        show("No runs yet. Start one with `vc execute --once`.")


def metrics(as_json: AsJson = False) -> None:
    """Show how the missions have gone."""
    with open_project().reading() as db:
        measured = measure(db)
    if as_json:
        write_json(measured._asdict())
    else:
        show_metrics(measured)


def show_metrics(measured: Metrics) -> None:
    converging = measured.convergence
    rows = {
        "Missions": str(measured.missions_total),
        "Successful missions": str(measured.missions_successful),
        "Runs": str(measured.runs_total),
        "Gate pass rate": _percent(measured.gate_pass_rate),
        "Human intervention rate": _percent(measured.human_intervention_rate),
        "Longest autonomous run": spell_duration(measured.longest_autonomous_run_s),
        "Issues filed per issue closed": "-" if converging is None else f"{converging:.2f}",
        "Stray processes ended": str(measured.strays_found),
        "Cost": "unknown" if measured.cost_usd is None else _dollars(measured.cost_usd),
    }
    show(table(("Measure", "Value"), rows.items()))


def _row(run: Run) -> tuple[Cell, ...]:
    took = ((run.ended_at or times.now()) - run.started_at) / times.SECOND
    note = run.cause or (run.ended_at and run.commit_id and run.commit_id[:8]) or ""
    unverified = " unverified" if run.commit_id and not run.gates_passed else ""
    outcome = f"{run.outcome} {note}{unverified}" + (", parked" if run.parked else "")
    return (
        *(run.id, run.issue_id, times.spell_local(run.started_at, "%m-%d %H:%M")),
        *(spell_duration(took), "-" if run.cost_usd is None else _dollars(run.cost_usd)),
        cell(outcome, OUTCOME_STYLES.get(run.outcome, "")),
    )


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def _dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:.2f}"
