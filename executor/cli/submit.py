"""`vc submit`."""

from typing import Annotated

import typer

from executor.cli import live
from executor.cli.manual_action import open_context, report_landing
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, Land, NoGates, gate_flags
from executor.operations import submit as submitting
from executor.outcome import Cause


def submit(
    issue_id: IssueId,
    message: Annotated[str, typer.Option("--message", "-m", help="The commit's body.")] = "",
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Gate and land your work on an issue that you took over."""
    context = open_context(
        issue_id, gates=gate_flags(gate, no_gates), base=base, into=into, land=land
    )
    with live.unless_json(context.project, as_json):
        run = submitting.submit(context, issue_id, message)
    merge = f"Commit there, `git merge {context.target.name}`"
    step = merge if run.cause == Cause.CONFLICT else "Fix it"
    hint = f"Nothing landed, and your sandbox is as you left it. {step}, and submit again."
    report_landing(context.project, run, hint, as_json)
