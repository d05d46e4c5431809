"""A conversation with one agent in a real sandbox, without the rest of a run."""

from contextlib import ExitStack

import pytest

from executor.agents.conversation import Conversation
from executor.agents.registry import AgentRegistry
from executor.agents.report import Report
from executor.outcome import EndRun
from executor.project import open_project
from executor.sandbox.lifecycle import open_sandbox
from tests.support.in_process import environment_of


@pytest.fixture
def talk(repo):
    """Give a function from an agent's settings to a conversation, whose `folder` is its sandbox."""
    with ExitStack() as stack:

        def begin(settings=None, **agent):
            stack.enter_context(environment_of(repo))
            flags = {"agent": "it", "agents": {"it": agent}, "timeout": "2m"} | (settings or {})
            project = open_project(flags, start=repo.path)
            tip = repo.git("rev-parse", "HEAD")
            sandbox = stack.enter_context(open_sandbox(project, "talk", tip, None))
            conversation = Conversation(AgentRegistry(project.settings).default, sandbox, None, {})
            conversation.folder = sandbox.path
            return conversation

        yield begin


def ending_of(conversation, prompt="Start"):
    with pytest.raises(EndRun) as halt:
        conversation.ask("work", prompt, Report)
    return halt.value.ending
