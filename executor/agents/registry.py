"""List the configured agents, and choose one for an issue."""

import shutil
from collections.abc import Callable
from difflib import get_close_matches

from executor.agents.acp import AcpAgent
from executor.agents.acp_presets import PRESETS
from executor.agents.claude import ClaudeAgent
from executor.agents.codex import CodexAgent
from executor.agents.command import CommandAgent
from executor.agents.protocol import Agent
from executor.configuration.settings import PROGRAMS, AgentSettings, Settings
from executor.errors import UsageError
from storage.model import Issue

KINDS: dict[str, Callable[[str, AgentSettings], Agent]] = {
    "claude": ClaudeAgent,
    "codex": CodexAgent,
    "command": CommandAgent,
    **dict.fromkeys(PRESETS, AcpAgent),
}
BUILT_IN: dict[str, AgentSettings] = {kind: AgentSettings(kind=kind) for kind in PROGRAMS}


class AgentRegistry:
    """The usable agents. Creating it checks that each one that might be needed is installed."""

    def __init__(self, settings: Settings) -> None:
        self._known = BUILT_IN | settings.agents
        self._routes = [
            (set(agent.labels), self.named(name))
            for name, agent in settings.agents.items()
            if agent.labels
        ]
        self._ladder = [self.named(name) for name in settings.escalate]
        self.default = self.named(settings.agent or _default_name(settings))
        self._settings = settings
        workers = [self.default, *self._ladder, *(agent for _, agent in self._routes)]
        supervisors = filter(None, map(self.supervisor_for, workers))
        self.everyone = list({agent.name: agent for agent in (*workers, *supervisors)}.values())
        if settings.max_cost is not None or settings.max_run_cost is not None:
            _require_known_costs(self.everyone)

    def worker_for(self, issue: Issue, failures: int = 0) -> Agent:
        """Return the agent that the labels choose, or one further up `escalate` per failure."""
        routed = (agent for labels, agent in self._routes if labels.intersection(issue.labels))
        first, names = next(routed, self.default), [agent.name for agent in self._ladder]
        above = self._ladder[names.index(first.name) + 1 :] if first.name in names else self._ladder
        return [first, *above][min(failures, len(above))]

    def supervisor_for(self, worker: Agent) -> Agent | None:
        """Return the agent that supervises this worker, or None if there is none."""
        if not is_supervised(self._settings, worker.name):
            return None
        return self.named(name) if (name := self._settings.supervisor.named) else worker

    def named(self, name: str) -> Agent:
        spellings = {known.lower(): known for known in self._known}
        if name not in self._known and name.lower() not in spellings:
            nearest = get_close_matches(name, self._known, n=1) or self._known
            raise UsageError(f"There is no agent {name!r}. Did you mean {' or '.join(nearest)}?")
        name = name if name in self._known else spellings[name.lower()]
        settings = self._known[name]
        if not _is_installed(settings):
            raise UsageError(
                f"The agent {name} needs `{_program(settings)}`, which is not on PATH. "
                "Install it, or choose another with --agent or --agent-command."
            )
        return KINDS[settings.kind](name, settings)


def is_supervised(settings: Settings, worker: str | None) -> bool:
    """Whether this agent's work has a supervisor. Neither of them need be installed."""
    if settings.supervisor.agent is not None:
        return bool(settings.supervisor.named)
    known = (BUILT_IN | settings.agents).get(worker or "")
    return known is not None and known.kind != "command"


def installed_agent() -> str | None:
    """Return the name of the first built-in agent that is on PATH."""
    return next((name for name, agent in BUILT_IN.items() if _is_installed(agent)), None)


def _require_known_costs(agents: list[Agent]) -> None:
    for agent in agents:
        if not agent.knows_cost:
            raise UsageError(
                f"A limit on cost cannot hold {agent.name}, which reports none. Use "
                "--max-missions or --until, or give its dollars for a million tokens under "
                f"[agents.{agent.name}] in vc.toml: `prices = {{ input = 1.25, output = 10 }}`."
            )


def _default_name(settings: Settings) -> str:
    if settings.escalate:
        return settings.escalate[0]
    general = [
        name
        for name, agent in settings.agents.items()
        if not agent.labels and name != settings.supervisor.agent
    ]
    if name := general[0] if len(general) == 1 else installed_agent():
        return name
    raise UsageError(
        f"No agent: none of {', '.join(BUILT_IN)} is on PATH. Install one, name one with "
        "--agent, or give any command with --agent-command 'COMMAND'."
    )


def _is_installed(settings: AgentSettings) -> bool:
    """Whether its program is on PATH. A shell command is assumed to be: set-up may install it."""
    return settings.kind == "command" or shutil.which(_program(settings)) is not None


def _program(settings: AgentSettings) -> str:
    try:
        return settings.argv[0]
    except ValueError as error:
        raise UsageError(f"Cannot read the command {settings.command!r}: {error}.") from None
