"""Run the real executor in the test's process, for stories that need no separate one."""

import os
from unittest import mock

from executor.project import open_project
from executor.run.context import build_context
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import WRITE_A_FILE, assert_nothing_left_behind


def environment_of(repo):
    """Use the repository's environment, so that git and the sandboxes use the scratch home."""
    return mock.patch.dict(os.environ, repo.env, clear=True)


def open_context(repo, agent=WRITE_A_FILE, gate="true", **settings):
    """Return an executor context, and the list that collects its messages to the user."""
    flags = {
        "agent": agent and "script",
        "agents": agent and {"script": {"command": agent}},
        "gates": [{"name": "test", "run": gate}] if gate else [],
    }
    project, messages = open_project(flags | settings, start=repo.path), []
    project.listeners.append(lambda event: messages.append(event.message))
    return build_context(project), messages


def execute(repo, agent=WRITE_A_FILE, gate="true", **settings):
    """Drain the backlog, with one attempt for each issue, and return the messages to the user."""
    context, messages = open_context(repo, agent, gate, **{"max_attempts": 1} | settings)
    Executor(context, Filter(), Until.DRAINED, lambda: None).run()
    assert_nothing_left_behind(repo)
    return "\n".join(messages)
