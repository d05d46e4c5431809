"""`vc approve`, `vc reject`, `vc undo`, `vc takeover` and `vc submit`."""

import os
import shlex
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

from executor.cli import live
from executor.cli.options import AsJson, Base, Gates, Into, NoGates, gate_flags, option
from executor.errors import UsageError
from executor.landing.recorded_gates import with_gates_of_issue
from executor.operations import approve as approving
from executor.operations import reject as rejecting
from executor.operations import submit as submitting
from executor.operations import takeover as taking_over
from executor.operations import undo as undoing
from executor.operations.manual_run import require_landing
from executor.outcome import Cause
from executor.project import Project, open_project
from executor.project.repository import find_root
from executor.run.context import ExecutorContext, build_context_without_agents
from storage.cli.display import show
from storage.ledger.runs import Run
from storage.model import Json
from storage.terminal import write_json

IssueId = Annotated[str, typer.Argument(metavar="ID")]
Land = Annotated[str | None, option("Landing", "commit or pr.", metavar="HOW")]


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
    shift = _open(
        issue_id, as_json, gates=gate_flags(gate, no_gates), base=base, into=into, land=land
    )
    with _telling(shift, as_json):
        run = approving.approve(shift, issue_id)
    cure = f"{run.issue_id} still waits for you: `vc retry {run.issue_id}` hands it to an agent."
    _conclude(shift.project, run, cure, as_json)


def reject(
    issue_id: IssueId,
    message: Annotated[str, typer.Option("--message", "-m", help="Why, for the next try.")] = "",
    close: Annotated[bool, typer.Option("--close", help="Close the issue as rejected.")] = False,
    as_json: AsJson = False,
) -> None:
    """Discard the work that was held for you. The next attempt starts afresh."""
    run = rejecting.reject(open_project(), issue_id, message, close=close)
    if as_json:
        write_json(run.as_json())
    else:
        fate = "closed" if close else "open again, and `vc execute` will start it afresh"
        show(f"Rejected the work of {run.id}. {run.issue_id} is {fate}.", *_where_kept(run))


def undo(
    issue_id: IssueId,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Revert an issue's landing through the gates, and park the issue."""
    shift = _open(
        issue_id, as_json, gates=gate_flags(gate, no_gates), base=base, into=into, land=land
    )
    later = undoing.built_on(shift.project, issue_id)
    with _telling(shift, as_json):
        run = undoing.undo(shift, issue_id)
    first = f" First undo what built on it, newest first: {', '.join(reversed(later))}."
    cure = f"{run.issue_id} was not undone.{first if later else ''}"
    _conclude(shift.project, run, cure, as_json, {"built_on_it": later})
    if run.commit_id and not as_json and shift.target.waiting():
        show(f"`vc accept` brings the revert into {shift.target.base_name}.")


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
        shift = _open(issue_id, as_json, **flags)
    except UsageError:  # gates only help to choose the set-up. Any other fault comes up again.
        shift = _open(issue_id, as_json, **flags | {"gates": []})
    if release:
        _tell_of_release(taking_over.release(shift.project, shift.target, issue_id), as_json)
        return
    with _telling(shift, as_json):
        loan = taking_over.take_over(shift, issue_id)
    if as_json:
        write_json({"issue": loan.issue_id, "path": str(loan.path), "start": loan.start})
    else:
        show(
            f"{loan.issue_id} is yours:",
            f"  cd {shlex.quote(str(loan.path))}",
            f"When it is done: vc submit {loan.issue_id}",
            f"To give it up, keeping the work: vc takeover {loan.issue_id} --release",
        )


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
    shift = _open(
        issue_id, as_json, gates=gate_flags(gate, no_gates), base=base, into=into, land=land
    )
    with _telling(shift, as_json):
        run = submitting.submit(shift, issue_id, message)
    merge = f"Commit there, `git merge {shift.target.name}`"
    step = merge if run.cause == Cause.CONFLICT else "Mend it"
    cure = f"Nothing landed, and your sandbox is as you left it. {step}, and submit again."
    _conclude(shift.project, run, cure, as_json)


def _open(issue_id: str, as_json: bool, **flags: object) -> ExecutorContext:
    os.chdir(find_root())  # we may have been started in a sandbox that is about to go
    project = open_project(flags)
    if flags["gates"] is None:
        project = with_gates_of_issue(project, issue_id)
    shift = build_context_without_agents(project)
    project.stop.listen_for_signals()
    return shift


def _telling(shift: ExecutorContext, as_json: bool) -> AbstractContextManager[None]:
    return nullcontext() if as_json else live.plain_lines(shift.project)


def _conclude(
    project: Project, run: Run, cure: str, as_json: bool, more: Json | None = None
) -> None:
    if as_json:
        write_json(run.as_json() | {"pull_request": run.pull_request} | (more or {}))
    if project.stop.signal:
        raise typer.Exit(128 + project.stop.signal)
    require_landing(run, cure)


def _tell_of_release(run: Run, as_json: bool) -> None:
    if as_json:
        write_json(run.as_json())
    else:
        hint = f" `vc retry {run.issue_id}` hands the issue to an agent." if run.parked else ""
        show(f"The sandbox is gone.{hint}", *_where_kept(run))


def _where_kept(run: Run) -> list[str]:
    return [f"The work is kept: git show {run.saved_ref}"] if run.saved_ref else []
