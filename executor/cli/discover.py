"""`vc discover`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from executor.cli.options import AsJson
from executor.discovery.findings.grouping import By
from executor.discovery.findings.sources import read_report, run_ruff
from executor.operations import discover as discovering
from executor.operations.discover import Step
from executor.project import open_project
from storage.cli.display import show, table
from storage.terminal import write_json

MOST_SHOWN = 30


def discover(
    reports: Annotated[
        list[Path] | None,
        typer.Argument(
            help="SARIF or JUnit XML; - for stdin. Default: run ruff.", metavar="[FILE]..."
        ),
    ] = None,
    by: Annotated[By, typer.Option(help="One issue for each.", case_sensitive=False)] = By.FILE,
    label: Annotated[list[str] | None, typer.Option(help="Add this label.", metavar="L")] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Only a part was scanned, so close nothing.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask in a terminal.")] = False,
    as_json: AsJson = False,
) -> None:
    """Turn what linters, scanners and tests report into issues, and close those that have gone."""
    project = open_project()
    scans = [scan for path in reports or () for scan in read_report(path, project.root)]
    scans = scans if reports else run_ruff(project.root)
    with project.reading() as db:
        steps = discovering.plan(db, scans, by, close_gone=not partial)
    asking = bool(steps) and not (as_json or dry_run or yes) and sys.stdin.isatty()
    if asking:
        _show(steps)
        typer.confirm("Go ahead?", default=True, abort=True)
    if not dry_run:
        with project.session.writing() as db:  # plan again: the tracker may have changed
            planned = discovering.plan(db, scans, by, close_gone=not partial)
            steps = [discovering.carry_out(db, step, label or []) for step in planned]
    if as_json:
        write_json([step.as_json() for step in steps])
    elif not steps:
        show("Nothing new." + ("" if reports else " That was ruff; give a report for other tools."))
    elif dry_run:
        _show(steps)
    else:
        if not asking:
            _show(steps)
        show("Done. See the order with: vc execute --dry-run")


def _show(steps: list[Step]) -> None:
    listed = [step.as_json() for step in steps[:MOST_SHOWN]]
    rows = [(it["action"], it["id"] or "", str(it["findings"]), it["title"]) for it in listed]
    more = [("", "", "", f"and {len(steps) - len(rows)} more")] if len(steps) > len(rows) else []
    totals = ", ".join(f"{action} {n}" for action, n in Counter(it.action for it in steps).items())
    show(table(("", "ID", "Findings", "Issue"), rows + more), f"In all: {totals}.")
