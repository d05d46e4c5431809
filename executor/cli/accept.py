"""`vc accept`."""

from typing import Annotated

import typer

from executor.cli import live
from executor.cli.options import AsJson, Base, Gates, Into, NoGates, gate_flags
from executor.landing.acceptance import tally
from executor.landing.target import Commit, find_target
from executor.operations import accept as accepting
from executor.project import open_project
from executor.project.repository import require_usable_git
from storage.cli.display import show, table
from storage.git import Git
from storage.terminal import counted, write_json


def accept(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Only these issues or runs.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would come.")] = False,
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

    def show_landings(landings: list[Commit]) -> None:
        if landings and not as_json:
            rows = [(it.id[:8], it.subject, _diffstat(project.git, it)) for it in landings]
            show(table(("Commit", "Subject", "Change"), rows))

    project.stop.listen_for_signals()
    with live.unless_json(project, as_json):
        if dry_run:
            landings = accepting.preview(project, target, ids or ())
            show_landings(landings)
            if not as_json and (damage := tally(project, target)[1]):
                show(damage)
        else:
            landings = accepting.accept_and_export(
                project, target, ids or (), show_landings, gates_given=bool(gate or no_gates)
            )
    if as_json:
        listed = [
            {"commit": it.id, "run": it.run_id, "issue": it.issue_id, "subject": it.subject}
            for it in landings
        ]
        result = {"accepted": [], "would_accept": listed} if dry_run else {"accepted": listed}
        write_json({"base": target.base_name, "dry_run": dry_run} | result)
    elif not landings:
        show(f"Nothing is waiting on {target.name}.")
    elif dry_run:
        show(f"Would accept {counted(len(landings), 'landing')} into {target.base_name}.")
    elif accepting.issue_file_is_uncommitted(project):
        show("The issue file has changed too. `bd sync` commits it.")


def _diffstat(git: Git, landing: Commit) -> str:
    return git("diff-tree", "--shortstat", f"{landing.id}^", landing.id).strip()
