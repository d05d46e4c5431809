"""`vc doctor` and `vc cleanup`."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.table import Column, Table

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
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.maintenance.retention import Expired, find_expired
from executor.operations.cleanup import clean_up
from executor.operations.doctor import readiness
from executor.operations.doctor.check import Check, in_words, of_finding
from executor.project import open_project
from executor.reports import invariants
from storage.cli.display import show, text
from storage.ledger.events import Event
from storage.model import Json
from storage.terminal import counted, write_json


def doctor(
    agent: Agent = None,
    agent_command: AgentCommand = None,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    confine: Annotated[
        str | None, option("Agent", "auto, none or required.", metavar="HOW")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that work can start here, with a real sandbox and the gates, and no model call."""
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into, "confine": confine}
    checks = []
    for check in _examine(flags | agent_flags(agent, agent_command), quietly=as_json):
        checks.append(check)
        if check.detail and not as_json:
            show(_as_lines(check))
    failed = sum(not check.ok for check in checks)
    if as_json:
        write_json({"ok": not failed, "checks": [check.as_json() for check in checks]})
    else:
        show(f"{counted(failed, 'check')} failed." if failed else "All is well.")
    if failed:
        raise typer.Exit(1)


def cleanup(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Recover what a dead executor left, and expire old events, logs and saved work."""
    project = open_project({"into": into})
    found = [finding for finding in invariants.leftovers(project) if finding.subjects]
    done: list[str] = []
    project.listeners.append(lambda event: done.append(event.message))
    expired = find_expired(project) if dry_run else clean_up(project)
    if as_json:
        write_json(
            {
                "dry_run": dry_run,
                "found": {finding.check: finding.subjects for finding in found},
                "done": done,
                "expired": expired._asdict() | {"logs": list(map(str, expired.logs))},
            }
        )
        return
    lines = [*map(in_words, found), *done]
    if any(expired):
        lines.append(f"{'Would expire' if dry_run else 'Expired'} {_amounts(expired)}.")
    show(*lines or ["There is nothing to clean up."])


def _examine(flags: Json, *, quietly: bool) -> Iterator[Check]:
    try:
        project = open_project(flags)
        project.stop.listen_for_signals()
        if not quietly:
            project.listeners.append(_show_stage)
        yield from readiness.examine(project)
        if project.stop.signal:
            raise typer.Exit(128 + project.stop.signal)
        findings = invariants.examine(project)
    except (ExecutorError, *ENVIRONMENT_FAULTS) as fault:
        yield Check("project", "failed", str(fault), readiness.AGAIN)
        return
    yield from map(of_finding, findings)
    if not any(finding.subjects for finding in findings):
        yield Check("leftovers", "ok", "None, and all landed work is accounted for.")


def _show_stage(event: Event) -> None:
    """Set-up and gates can take minutes, so each is named as it starts."""
    if event.kind == "stage":
        show(_row("trying", event.data["stage"], event.message, "dim"))


def _as_lines(check: Check) -> Table:
    cure = "" if check.cure == readiness.AGAIN else check.cure  # then the fault names its own
    return _row(check.status, check.name, f"{check.detail}\n{cure}".strip())


def _row(status: str, name: str, words: str, style: str = "") -> Table:
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    grid.add_row(text(f"{status:8}{name:12} ", style), text(words, style))
    return grid


def _amounts(expired: Expired) -> str:
    logs, refs = counted(len(expired.logs), "log folder"), counted(len(expired.refs), "ref")
    return f"{counted(expired.events, 'event')}, {logs} and {refs}"
