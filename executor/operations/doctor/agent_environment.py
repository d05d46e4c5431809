"""Look up the settings and variables that an agent runs with, so that checks use the same."""

from executor.agents.protocol import Agent
from executor.agents.registry import BUILT_IN
from executor.configuration.settings import AgentSettings, Settings
from executor.sandbox.environment import outside_a_sandbox


def settings_of(settings: Settings, agent: Agent) -> AgentSettings:
    return (BUILT_IN | settings.agents)[agent.name]


def variables_of(settings: Settings, agent: Agent) -> dict[str, str]:
    return outside_a_sandbox(settings, agent.variables)
