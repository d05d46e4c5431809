"""`vc takeover`."""

import shlex
from typing import Annotated

import typer

from executor.cli import live
from executor.cli.manual_action import open_context, saved_work_lines
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, NoGates, gate_flags
from executor.errors import UsageError
from executor.operations import takeover as taking_over
from storage.cli.display import show
from storage.ledger.runs import Run
from storage.model import Json
from storage.terminal import write_json


def takeover(
    issue_id: IssueId,
    release: Annotated[
        bool, typer.Option("--release", help="Give the sandbox up, and save your work.")
    ] = False,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Get a sandbox with the issue's saved work, to finish it yourself."""
    flags: Json = {"gates": gate_flags(gate, no_gates), "base": base, "into": into}
    try:
        context = open_context(issue_id, **flags)
    except UsageError:  # gates only help to choose the set-up; any other error recurs
        context = open_context(issue_id, **flags | {"gates": []})
    if release:
        _show_release(taking_over.release(context.project, context.target, issue_id), as_json)
        return
    with live.unless_json(context.project, as_json):
        sandbox = taking_over.take_over(context, issue_id)
    if as_json:
        write_json({"issue": sandbox.issue_id, "path": str(sandbox.path), "start": sandbox.start})
    else:
        show(
            f"{sandbox.issue_id} is yours:",
            f"  cd {shlex.quote(str(sandbox.path))}",
            f"When it is done: vc submit {sandbox.issue_id}",
            f"To give it up, keeping the work: vc takeover {sandbox.issue_id} --release",
        )


def _show_release(run: Run, as_json: bool) -> None:
    if as_json:
        write_json(run.as_json())
    else:
        hint = f" `vc retry {run.issue_id}` hands the issue to an agent." if run.parked else ""
        show(f"The sandbox is gone.{hint}", *saved_work_lines(run))
