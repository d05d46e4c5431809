"""The real executor in the test's own process, for stories to which a process adds nothing."""

import os
from unittest import mock

from executor.project import open_project
from executor.run.context import build_context
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import WRITE_A_FILE, assert_nothing_left_behind


def environment_of(repo):
    """Stands in for the user's shell, so that git and the sandboxes use the scratch home."""
    return mock.patch.dict(os.environ, repo.env, clear=True)


def open_context(repo, agent=WRITE_A_FILE, gate="true", **settings):
    """A shift, and the list that gathers what it tells the user."""
    flags = {
        "agent": agent and "script",
        "agents": agent and {"script": {"command": agent}},
        "gates": [{"name": "test", "run": gate}] if gate else [],
    }
    project, told = open_project(flags | settings, start=repo.path), []
    project.listeners.append(lambda event: told.append(event.message))
    return build_context(project), told


def execute(repo, agent=WRITE_A_FILE, gate="true", **settings):
    """Drain the backlog, with one attempt for each issue, and return what the user was told."""
    shift, told = open_context(repo, agent, gate, **{"max_attempts": 1} | settings)
    Executor(shift, Filter(), Until.DRAINED, lambda: None).run()
    assert_nothing_left_behind(repo)
    return "\n".join(told)
