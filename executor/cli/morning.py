"""`vc accept`, `vc approve` and `vc retry`."""

from typing import Annotated

import typer

from executor.cli import progress
from executor.cli.options import AsJson, Base, Gates, Into, NoGates, gate_flags, option
from executor.errors import ExecutorError
from executor.landing.target import find_target
from executor.operations import accept as accepting
from executor.operations import approve as approving
from executor.operations import retry as retrying
from executor.project import open_project, require_usable_git
from executor.shift import prepare_without_agents
from storage.cli.display import show, table
from storage.terminal import write_json


def accept(
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Bring the landed work into your own branch, by a fast-forward."""
    project = open_project({"gates": gate_flags(gate, no_gates), "base": base, "into": into})
    require_usable_git(project.git)
    target = find_target(project)
    if not as_json:
        project.listeners.append(progress.print_line)
    project.stop.listen_for_signals()
    try:
        landings = accepting.accept(project, target)
    finally:
        project.session.flush()  # following the base may have reopened an issue
    if as_json:
        accepted = [
            {"commit": it.id, "run": it.run_id, "issue": it.issue_id, "subject": it.subject}
            for it in landings
        ]
        write_json({"base": target.base_name, "accepted": accepted})
    elif landings:
        show(table(("Commit", "Subject"), [(it.id[:8], it.subject) for it in landings]))
    else:
        show(f"Nothing is waiting on {target.name}.")


def approve(
    issue_id: Annotated[str, typer.Argument(metavar="ID")],
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Annotated[str | None, option("Landing", "commit or pr.", metavar="HOW")] = None,
    as_json: AsJson = False,
) -> None:
    """Land the work that was held for you, if it passes the gates on the current tip."""
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into, "land": land}
    project = open_project(flags)
    shift = prepare_without_agents(project)
    if not as_json:
        project.listeners.append(progress.print_line)
    project.stop.listen_for_signals()
    run = approving.approve(shift, issue_id)
    if run.commit_id and project.settings.auto_accept:
        accepting.accept_if_possible(project, shift.target)
    if as_json:
        write_json(run.as_json() | {"pull_request": run.pull_request})
    if project.stop.signal:
        raise typer.Exit(128 + project.stop.signal)
    if run.parked or not (run.commit_id or run.pull_request):
        raise ExecutorError(
            f"{run.issue_id} still waits for you: `vc retry {run.issue_id}` hands it to an agent."
            f"\n{run.detail}"
        )


def retry(
    issue_id: Annotated[str, typer.Argument(metavar="ID")],
    message: Annotated[str, typer.Option("--message", "-m", help="For the next attempt.")] = "",
    as_json: AsJson = False,
) -> None:
    """Hand back an issue that waits for you, with new attempts and your answer."""
    issue, obstacle = retrying.retry(open_project(), issue_id, message)
    if as_json:
        write_json(issue.fields | {"not_taken_because": obstacle})
    elif obstacle:
        show(
            f"{issue.id} is open again, but cannot be taken yet ({obstacle}). `vc retry OTHER` "
            f"frees an issue that it waits for; `bd dep remove {issue.id} OTHER` does without it."
        )
    else:
        show(f"{issue.id} is open again. `vc execute` will take it.")
