"""`vc accept`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from executor.cli import live
from executor.cli.accept_output import AcceptOutput
from executor.cli.options import AsJson, Base, Gates, Into, NoGates, gate_flags
from executor.errors import UsageError
from executor.landing.acceptance import tally
from executor.landing.sure import SureChoice
from executor.landing.target import Target, find_target
from executor.operations import accept as accepting
from executor.operations.accept_preview import preview_accept, prospect_of
from executor.operations.commit_issues import IssueCommitter
from executor.project import Project, open_project
from executor.project.repository import require_usable_git
from storage.terminal import counted, write_json

UNCOMMITTED = "The issue file has changed too. `bd sync` commits it; `vc accept --sync` does both."


def accept(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Only these issues or runs.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would come, and what would not.")
    ] = False,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    as_json: AsJson = False,
    sync: Annotated[bool, typer.Option("--sync", help="Also commit the issue file.")] = False,
    message: Annotated[
        str | None, typer.Option("--message", "-m", help="The message of that commit.")
    ] = None,
    sure: Annotated[
        bool, typer.Option("--sure", help="Only the landings that have no doubt.")
    ] = False,
) -> None:
    """Bring the landed work into your own branch, by a fast-forward."""
    if message is not None and not (sync and message.strip()):
        raise UsageError("-m words the commit that --sync makes. Give both, and some text.")
    project = open_project({"gates": gate_flags(gate, no_gates), "base": base, "into": into})
    require_usable_git(project.git)
    target = find_target(project)
    committer = IssueCommitter(project, target, message) if sync else None
    out = AcceptOutput(target, dry_run=dry_run, as_json=as_json)
    project.stop.listen_for_signals()
    try:
        with live.unless_json(project, as_json):
            act = _preview if dry_run else _accept
            given = bool(gate or no_gates)
            act(project, target, ids or (), committer, out, gates_given=given, sure=sure)
    except Exception:
        if as_json and (out.data["accepted"] or out.data["dropped"]):  # that much has happened
            write_json(out.data)
        raise
    if as_json:
        write_json(out.data)


def _accept(
    project: Project,
    target: Target,
    ids: Sequence[str],
    committer: IssueCommitter | None,
    out: AcceptOutput,
    *,
    gates_given: bool,
    sure: bool,
) -> None:
    choice = accepting.only_sure(project, gates_given=gates_given) if sure else None
    landings = accepting.accept_and_export(
        project,
        target,
        ids,
        out.show_landings,
        gates_given=gates_given,
        skip_accepted=bool(committer),
        on_drop=out.dropped,
        sure=choice,
    )
    out.accepted(landings, choice.left if choice else [], were_named=bool(ids))
    if committer:
        out.issues(committer.commit())
    elif landings and accepting.issue_file_is_uncommitted(project):
        out.say(UNCOMMITTED)


def _preview(
    project: Project,
    target: Target,
    ids: Sequence[str],
    committer: IssueCommitter | None,
    out: AcceptOutput,
    *,
    gates_given: bool,
    sure: bool,
) -> None:
    if target.remote and not target.is_remote:
        target.backend.fetch_base(project, target.remote)
    choice = SureChoice(project) if sure else None
    preview = preview_accept(project, target, ids, skip_accepted=bool(committer), sure=choice)
    refusal, runs_gates = prospect_of(project, target, preview, gates_given=gates_given)
    out.data |= {"would_refuse": refusal, "would_run_gates": runs_gates}
    out.dropped(preview.dropped)
    out.show_landings(preview.landings)
    if damage := tally(project, target)[1]:
        out.say(damage)
    out.accepted(preview.landings, choice.left if choice else [], were_named=bool(ids))
    if refusal:
        out.say(f"As things stand, `vc accept` would refuse. {refusal}")
        return
    if preview.landings:
        gates = ", if the gates pass on the new tree" if runs_gates else ""
        landings = counted(len(preview.landings), "landing")
        out.say(f"Would accept {landings} into {target.base_name}{gates}.")
    if committer:
        out.issues(committer.preview(preview.leaving, preview.dropped))
