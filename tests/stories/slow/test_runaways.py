"""Under strict confinement, an agent that passes a limit fails alone."""

import pytest

from tests.stories.slow.test_confinement import LANDED, needs_bubblewrap
from tests.support.executing import assert_nothing_left_behind, by_run, endings
from tests.support.in_process import execute

pytestmark = [pytest.mark.usefixtures("users_shell"), needs_bubblewrap]


def test_each_runaway_is_told_its_limit_and_the_next_issue_lands(repo):
    for title in ("Memory", "Processes", "Next"):
        repo.create(title)
    agent = by_run(
        Memory="head -c 120000000 /dev/zero > /dev/shm/big; sleep 60",
        Processes="for i in $(seq 40); do sleep 60 & done; wait",
    )
    limits = {"max_memory_mb": 100, "max_processes": 30}

    said = execute(repo, agent, confine="strict", max_attempts=1, sandbox=limits)

    assert endings(repo) == [("failed", "agent_error"), ("failed", "agent_error"), LANDED], said
    assert "max_memory_mb" in said
    assert "max_processes" in said
    assert_nothing_left_behind(repo)
