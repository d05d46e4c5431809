"""Ask the supervisor outside a run, in a sandbox on the target's tip."""

from collections.abc import Iterator
from contextlib import contextmanager

from executor.agents.conversation import Conversation
from executor.agents.protocol import Agent, Phase
from executor.agents.registry import AgentRegistry
from executor.errors import ExecutorError, UsageError
from executor.landing.target import find_target
from executor.outcome import EndRun
from executor.project import Project
from executor.project.repository import Repository
from executor.sandbox.lifecycle import open_sandbox
from storage.tracker.ids import random_digits


def require_supervisor(project: Repository, job: str) -> Agent:
    registry = AgentRegistry(project.settings)
    if supervisor := registry.supervisor_for(registry.default):
        return supervisor
    raise UsageError(f"{job} needs a supervisor. Name one under [supervisor] in vc.toml.")


@contextmanager
def consulting(
    project: Project, supervisor: Agent, phase: Phase, *, if_it_fails: str
) -> Iterator[Conversation]:
    name, tip = f"{phase}-{random_digits(6)}", find_target(project).tip()
    try:
        with open_sandbox(project, name, tip, setup=None) as sandbox:
            yield Conversation(supervisor, sandbox, None, {})
    except EndRun as end:
        raise ExecutorError(f"{if_it_fails} {end.ending.detail}") from end
