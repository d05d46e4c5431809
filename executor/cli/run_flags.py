"""The flags that `vc execute` and `vc run` share, declared once."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from executor.cli import options
from executor.cli.options import Agent, AgentCommand, AsJson, Base, Gates, Into, NoGates, option
from storage.model import Json

AGENT, LANDING, LIMITS = "Agent", "Landing", "Limits"
_agent, _landing, _limit = (partial(option, panel) for panel in (AGENT, LANDING, LIMITS))
Text = str | None
_NAMED_AS_SETTINGS = (
    *("confine", "workers", "gate_jobs", "base", "into", "remote", "lease", "land", "timeout"),
    *("idle_timeout", "max_cost", "max_missions", "until", "max_attempts", "repairs"),
)


@dataclass(frozen=True, kw_only=True)
class RunFlags:
    agent: Agent = None
    agent_command: AgentCommand = None
    workers: Annotated[int | None, _agent("Agents at once: 1.")] = None
    gate_jobs: Annotated[int | None, option("Gates", "Sandboxes running gates at once: 1.")] = None
    gate: Gates = None
    no_gates: NoGates = False
    base: Base = None
    into: Into = None
    remote: Annotated[
        Text, _landing("Land on this git remote, with other machines.", metavar="NAME")
    ] = None
    lease: Annotated[
        Text, _limit("Until a silent machine's work is taken over: 60s.", metavar="D")
    ] = None
    land: Annotated[
        Text, _landing("commit, review (wait for `vc approve`) or pr.", metavar="HOW")
    ] = None
    auto_accept: Annotated[bool, _landing("Accept each landing at once.", "--auto-accept")] = False
    sandbox_root: Annotated[Path | None, _agent("Where sandboxes live.", metavar="DIR")] = None
    confine: Annotated[Text, _agent("auto, none, required or strict.", metavar="HOW")] = None
    timeout: Annotated[Text, _limit("For one agent call: 30m.", metavar="D")] = None
    idle_timeout: Annotated[Text, _limit("Without output or a changed file: 10m.", metavar="D")] = (
        None
    )
    max_cost: Annotated[Text, _limit("Start nothing more after this.", metavar="USD")] = None
    max_missions: Annotated[int | None, _limit("Or after this many issues.")] = None
    until: Annotated[Text, _limit("Or after this local time.", metavar="HH:MM")] = None
    max_attempts: Annotated[int | None, _limit("Failed runs an issue: 3.")] = None
    repairs: Annotated[int | None, _limit("Repair rounds a run: 2.")] = None
    background: Annotated[bool, _agent("Detach, and return at once.", "--background")] = False
    as_json: AsJson = False

    def settings(self) -> Json:
        """Return the settings that the flags override. None leaves a setting as it is."""
        root = self.sandbox_root and os.path.abspath(self.sandbox_root.expanduser())
        return {
            **options.agent_flags(self.agent, self.agent_command),
            **{name: getattr(self, name) for name in _NAMED_AS_SETTINGS},
            "gates": options.gate_flags(self.gate, self.no_gates),
            "sandbox": root and {"root": root},
            "auto_accept": self.auto_accept or None,
        }


def with_run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Expose each field of `RunFlags` to typer in place of the command's first parameter."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(RunFlags).parameters

    @wraps(command)
    def wrapper(**given: Any) -> None:
        command(RunFlags(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*own, *shared.values()]
    wrapper.__annotations__ = {it.name: it.annotation for it in parameters}
    vars(wrapper)["__signature__"] = inspect.Signature(parameters)
    return wrapper
