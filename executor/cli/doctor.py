"""`vc doctor`."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.table import Column, Table

from executor.cli import options
from executor.cli.options import Agent, AgentCommand, AsJson, Base, Gates, Into, NoGates, option
from executor.cli.result import exit_if_signalled, print_result
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.operations.doctor import coverage, readiness
from executor.operations.doctor.check import Check, of_finding
from executor.project import open_project
from executor.reports import invariants
from storage.cli.display import show, text
from storage.ledger.events import Event, EventKind
from storage.model import Json
from storage.terminal import counted


def doctor(
    agent: Agent = None,
    agent_command: AgentCommand = None,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    confine: Annotated[
        str | None, option("Agent", "auto, none, required or strict.", metavar="HOW")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that work can start here, with a real sandbox and the gates, and no model call."""
    gates = options.gate_flags(gate, no_gates)
    flags = {"gates": gates, "base": base, "into": into, "confine": confine}
    checks = []
    for check in _examine(flags | options.agent_flags(agent, agent_command), quietly=as_json):
        checks.append(check)
        if check.detail and not as_json:
            show(_as_lines(check))
    failed = sum(not check.ok for check in checks)
    gaps = any(it.name in coverage.TOPICS for it in checks)
    passed = "Work can start, but the gates leave gaps: see above." if gaps else "All is well."
    verdict = f"{counted(failed, 'check')} failed." if failed else passed
    print_result(as_json, {"ok": not failed, "checks": [it.as_json() for it in checks]}, verdict)
    if failed:
        raise typer.Exit(1)


def _examine(flags: Json, *, quietly: bool) -> Iterator[Check]:
    try:
        project = open_project(flags)
        project.stop.listen_for_signals()
        if not quietly:
            project.listeners.append(_show_stage)
        yield from readiness.examine(project)
        exit_if_signalled(project)
        findings = invariants.examine(project)
    except (ExecutorError, *ENVIRONMENT_FAULTS) as fault:
        yield Check("project", "failed", str(fault), readiness.AGAIN)
        return
    yield from map(of_finding, findings)
    if not any(finding.subjects for finding in findings):
        yield Check("leftovers", "ok", "None, and all landed work is accounted for.")


def _show_stage(event: Event) -> None:
    """Name the set-up and each gate as it starts, since they can take minutes."""
    if event.kind == EventKind.STAGE:
        show(_row("trying", event.data["stage"], event.message, "dim"))


def _as_lines(check: Check) -> Table:
    hint = "" if check.cure == readiness.AGAIN else check.cure  # the error has its own hint
    return _row(check.status, check.name, f"{check.detail}\n{hint}".strip())


def _row(status: str, name: str, words: str, style: str = "") -> Table:
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    grid.add_row(text(f"{status:8}{name:12} ", style), text(words, style))
    return grid
