"""Flags that several commands share."""

from typing import Annotated, Any

import typer

from executor.errors import UsageError
from storage.model import Json

LOOK_SECONDS = 0.25  # how often --follow polls


def option(panel: str, explanation: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=explanation, rich_help_panel=panel, metavar=metavar)


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
Follow = Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new output.")]
IssueId = Annotated[str, typer.Argument(metavar="ID")]
Ref = Annotated[str, typer.Argument(metavar="RUN|ID", help="A run's id or name, or an issue.")]
RunKey = Annotated[
    str | None, typer.Argument(metavar="[RUN]", help="A run's id or name, or an issue's id.")
]
Agent = Annotated[str | None, option("Agent", "Default: the one on PATH.", metavar="NAME")]
AgentCommand = Annotated[str | None, option("Agent", "Any shell command.", metavar="CMD")]
Gates = Annotated[
    list[str] | None,
    option("Gates", "A command that must pass, in place of vc.toml's. Repeatable.", metavar="CMD"),
]
NoGates = Annotated[bool, option("Gates", "Land work unverified, and marked so.", "--no-gates")]
Base = Annotated[
    str | None, option("Landing", "Your branch. Default: the default branch.", metavar="REF")
]
Into = Annotated[
    str | None, option("Landing", "Where work lands. Default: vc/landed.", metavar="BRANCH")
]
Land = Annotated[str | None, option("Landing", "commit or pr.", metavar="HOW")]


def gate_flags(commands: list[str] | None, no_gates: bool) -> list[Json] | None:
    """Return the `gates` setting that the flags give, or None to keep that of vc.toml."""
    if commands and no_gates:
        raise UsageError("--gate and --no-gates contradict each other. Give one of them.")
    if no_gates:
        return []
    return [{"name": command, "run": command} for command in commands] if commands else None


def agent_flags(name: str | None, command: str | None) -> Json:
    """Return the settings that the flags give. Naming an agent turns off `escalate`."""
    if name and command is not None:
        raise UsageError("--agent and --agent-command contradict each other. Give one of them.")
    if command is not None:
        return {"agent": "command", "agents": {"command": {"command": command}}, "escalate": []}
    return {"agent": name, "escalate": [] if name else None}
