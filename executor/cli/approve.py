"""`vc approve` and `vc reject`: decide on work that was held."""

from typing import Annotated

import typer

from executor.cli import live
from executor.cli.manual_action import open_context, report_landing, saved_work_lines
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, Land, NoGates, gate_flags
from executor.cli.result import print_result
from executor.operations import approve as deciding
from executor.project import open_project


def approve(
    issue_id: IssueId,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Land the work that was held for you, if it passes the gates on the current tip."""
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into, "land": land}
    context = open_context(issue_id, flags)
    with live.unless_json(context.project, as_json):
        run = deciding.approve(context, issue_id)
    hint = f"{run.issue_id} still waits for you: `vc retry {run.issue_id}` hands it to an agent."
    report_landing(context.project, run, hint, as_json)


def reject(
    issue_id: IssueId,
    message: Annotated[str, typer.Option("--message", "-m", help="Why, for the next try.")] = "",
    close: Annotated[bool, typer.Option("--close", help="Close the issue as rejected.")] = False,
    as_json: AsJson = False,
) -> None:
    """Discard the work that was held for you. The next attempt starts afresh."""
    run = deciding.reject(open_project(), issue_id, message, close=close)
    fate = "closed" if close else "open again, and `vc execute` will start it afresh"
    done = f"Rejected the work of {run.id}. {run.issue_id} is {fate}."
    print_result(as_json, run.as_json(), [done, *saved_work_lines(run)])
