"""`vc runs`."""

from typing import Annotated

import typer

from executor.cli.formatting import dollars
from executor.cli.options import AsJson
from executor.cli.progress import OUTCOME_STYLES
from executor.cluster.liveness import living
from executor.configuration.durations import format_duration
from executor.project import open_project
from executor.reports.naming import named, state_of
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
    project = open_project()
    alive = living(project)
    with project.reading() as db:
        found = ledger.of_issue(db, lookup.get(db, issue).id) if issue else ledger.every(db)
    if as_json:
        write_json([named(run, alive) for run in found])
    elif found:
        rows = (_row(run, state_of(run, alive)) for run in found)
        show(table(("Run", "Issue", "Started", "Took", "Cost", "Outcome"), rows))
    else:
        show("No runs yet. Start one with `vc execute --once`.")


def _row(run: Run, state: str) -> tuple[Cell, ...]:
    took = ((run.ended_at or times.now()) - run.started_at) / times.SECOND
    note = run.cause or (run.ended_at and run.commit_id and run.commit_id[:8]) or ""
    unverified = " unverified" if run.commit_id and not run.gates_passed else ""
    outcome = f"{state} {note}{unverified}" + (", parked" if run.parked else "")
    return (
        *(run.id, run.issue_id, times.format_local(run.started_at, "%m-%d %H:%M")),
        *(format_duration(took), dollars(run.cost_usd)),
        cell(outcome, OUTCOME_STYLES.get(state, "")),
    )
