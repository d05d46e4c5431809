"""`vc takeover` and `vc submit`: finish an issue yourself."""

import shlex
from typing import Annotated

import typer

from executor.cli import live
from executor.cli.manual_action import open_context, report_landing, saved_work_lines
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, Land, NoGates, gate_flags
from executor.cli.result import print_result
from executor.errors import UsageError
from executor.operations import submit as submitting
from executor.operations import takeover as taking_over
from executor.outcome import Cause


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
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into}
    try:
        context = open_context(issue_id, flags)
    except UsageError:  # gates only help to choose the set-up; any other error recurs
        context = open_context(issue_id, flags | {"gates": []})
    if release:
        run = taking_over.release(context.project, context.target, issue_id)
        hint = f" `vc retry {run.issue_id}` hands the issue to an agent." if run.parked else ""
        lines = [f"The sandbox is gone.{hint}", *saved_work_lines(run)]
        print_result(as_json, run.as_json(), lines)
        return
    with live.unless_json(context.project, as_json):
        sandbox = taking_over.take_over(context, issue_id)
    issue, path = sandbox.issue_id, str(sandbox.path)
    steps = [
        f"{issue} is yours:",
        f"  cd {shlex.quote(str(sandbox.path / context.project.folder))}",
        f"When it is done: vc submit {issue}",
        f"To give it up, keeping the work: vc takeover {issue} --release",
    ]
    print_result(as_json, {"issue": issue, "path": path, "start": sandbox.start}, steps)


def submit(
    issue_id: IssueId,
    message: Annotated[
        str, typer.Option("--message", "-m", help="The commit's subject, and any body below it.")
    ] = "",
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Gate and land your work on an issue that you took over."""
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into, "land": land}
    context = open_context(issue_id, flags)
    with live.unless_json(context.project, as_json):
        run = submitting.submit(context, issue_id, message)
    merge = f"Commit there, `git merge {context.target.name}`"
    step = merge if run.cause == Cause.CONFLICT else "Fix it"
    hint = f"Nothing landed, and your sandbox is as you left it. {step}, and submit again."
    report_landing(context.project, run, hint, as_json)
