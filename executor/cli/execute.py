"""`vc execute`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from executor.cli import live, progress
from executor.cli.options import (
    Agent,
    AgentCommand,
    AsJson,
    Base,
    Gates,
    Into,
    NoGates,
    agent_flags,
    gate_flags,
    option,
)
from executor.errors import UsageError
from executor.insight.preview import arrangements, preview
from executor.loop import Executor, Until
from executor.operations.accept import accept_if_possible
from executor.project import Project, open_project
from executor.shift import Shift, prepare_shift
from storage.terminal import write_json
from storage.tracker import lookup
from storage.tracker.queries import Filter

WHAT, AGENT, LANDING, LIMITS = "What to work on", "Agent", "Landing", "Limits"
Names = list[str] | None
Text = str | None


def execute(
    once: Annotated[bool, option(WHAT, "Exit after one run.", "--once")] = False,
    drain: Annotated[bool, option(WHAT, "Exit when nothing is left to take.", "--drain")] = False,
    issue: Annotated[Names, option(WHAT, "Only this issue. Repeatable.", metavar="ID")] = None,
    label: Annotated[Names, option(WHAT, "Only issues with this label.", metavar="L")] = None,
    epic: Annotated[Names, option(WHAT, "Only issues under this one.", metavar="ID")] = None,
    dry_run: Annotated[bool, option(WHAT, "Show the plan; change nothing.", "--dry-run")] = False,
    agent: Agent = None,
    agent_command: AgentCommand = None,
    workers: Annotated[int | None, option(AGENT, "Agents at once: 1.")] = None,
    gate_jobs: Annotated[int | None, option("Gates", "Sandboxes running gates at once: 1.")] = None,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Annotated[
        Text, option(LANDING, "commit, review (wait for `vc approve`) or pr.", metavar="HOW")
    ] = None,
    auto_accept: Annotated[
        bool, option(LANDING, "Accept each landing at once.", "--auto-accept")
    ] = False,
    sandbox_root: Annotated[
        Path | None, option(AGENT, "Where sandboxes live.", metavar="DIR")
    ] = None,
    confine: Annotated[
        Text, option(AGENT, "Under bubblewrap: auto, none or required.", metavar="HOW")
    ] = None,
    timeout: Annotated[Text, option(LIMITS, "For one agent call: 30m.", metavar="D")] = None,
    idle_timeout: Annotated[
        Text, option(LIMITS, "Without output or a changed file: 10m.", metavar="D")
    ] = None,
    max_cost: Annotated[
        Text, option(LIMITS, "Start nothing more after this.", metavar="USD")
    ] = None,
    max_missions: Annotated[int | None, option(LIMITS, "Or after this many issues.")] = None,
    until: Annotated[Text, option(LIMITS, "Or after this local time.", metavar="HH:MM")] = None,
    max_attempts: Annotated[int | None, option(LIMITS, "Failed runs an issue: 3.")] = None,
    repairs: Annotated[int | None, option(LIMITS, "Repair rounds a run: 2.")] = None,
    as_json: AsJson = False,
    # The Go original's flags.
    poll_interval: Annotated[Text, typer.Option("--poll-interval", "-i", hidden=True)] = None,
    parent_repo: Annotated[Path, typer.Option(hidden=True, exists=True, file_okay=False)] = Path(),
    enable_auto_commit: Annotated[bool, typer.Option("--enable-auto-commit", hidden=True)] = False,
    enable_auto_pr: Annotated[bool, typer.Option("--enable-auto-pr", hidden=True)] = False,
    disable_sandboxes: Annotated[bool, typer.Option("--disable-sandboxes", hidden=True)] = False,
) -> None:
    """Claim ready issues, and take each through an agent and the gates to a commit.

    With no flag it works, and waits for more, until stopped.
    """
    if disable_sandboxes:
        raise UsageError(
            "--disable-sandboxes is refused: an agent in your own checkout could destroy "
            "uncommitted work. Leave it out; [sandbox] in vc.toml brings in what it needs."
        )
    if poll_interval and poll_interval.isdecimal():  # it counted in seconds
        poll_interval += "s"
    flags = agent_flags(agent, agent_command) | {
        "gates": gate_flags(gate, no_gates),
        "sandbox": sandbox_root and {"root": os.path.abspath(sandbox_root.expanduser())},
        "confine": confine,
        "workers": workers,
        "gate_jobs": gate_jobs,
        "base": base,
        "into": into,
        "land": land or ("pr" if enable_auto_pr else None),
        "auto_accept": auto_accept or enable_auto_commit or None,
        "timeout": timeout,
        "idle_timeout": idle_timeout,
        "max_cost": max_cost,
        "max_missions": max_missions,
        "until": until,
        "max_attempts": max_attempts,
        "repairs": repairs,
        "poll_interval": poll_interval,
    }
    project = open_project(flags, parent_repo)
    scope = _scope(project, issue, label, epic)
    shift = prepare_shift(project)
    if dry_run:
        (write_json if as_json else progress.show_preview)(preview(shift, scope))
    else:
        how_long = Until.ONE_RUN if once else Until.DRAINED if drain else Until.STOPPED
        work(shift, scope, how_long, as_json=as_json)


def work(shift: Shift, scope: Filter, until: Until, *, as_json: bool = False) -> None:
    project = shift.project

    def after_landing() -> None:
        if project.settings.auto_accept:
            accept_if_possible(project, shift.target)

    project.stop.listen_for_signals()
    if as_json:
        project.listeners.append(progress.print_json)
    else:
        progress.show_arrangements(arrangements(shift))
    with nullcontext() if as_json else live.watching(project, scope):
        Executor(shift, scope, until, after_landing).run()
    if project.stop.signal:
        raise typer.Exit(128 + project.stop.signal)


def _scope(project: Project, issues: Names, labels: Names, epics: Names) -> Filter:
    with project.reading() as db:
        ids = [issue.id for issue in lookup.get_all(db, issues or [])]
        parents = [epic.id for epic in lookup.get_all(db, epics or [])]
    return Filter(ids=ids or None, any_labels=labels or None, under=parents or None)
