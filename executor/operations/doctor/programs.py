"""Say whether a sandbox has the programs that command agents start."""

from collections.abc import Iterator

from executor.agents.command import HOW_TO_START, CommandAgent, missing_program
from executor.agents.registry import AgentRegistry
from executor.errors import ExecutorError
from executor.operations.doctor.agent_environment import settings_of
from executor.operations.doctor.check import Check, Status
from executor.sandbox.sandbox import Sandbox


def check_programs(sandbox: Sandbox) -> Iterator[Check]:
    """A bare name gets only a warning, since it may be built into the shell."""
    settings = sandbox.project.settings
    try:
        agents = AgentRegistry(settings).everyone
    except ExecutorError:
        return  # the check `agent` reports that
    for agent in agents:
        command = isinstance(agent, CommandAgent) and settings_of(settings, agent).command
        if command and (program := missing_program(command, sandbox)):
            status: Status = "failed" if "/" in program else "warning"
            yield Check("program", status, f"A sandbox cannot start `{program}`.", HOW_TO_START)
