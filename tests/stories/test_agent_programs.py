"""Whole runs with a stand-in for Claude Code, which plays back what the real one printed."""

import json
import shlex

import pytest

from executor.process import running
from tests.executor.agents.test_claude import STREAMS
from tests.support.executing import endings
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")


def playing(name):
    return shlex.join(["cat", str(STREAMS / f"claude-{name}.jsonl")])


def stand_in(repo, script, *settings):
    """Make the script the agent, and give the command that drains the backlog with it."""
    repo.write({"../claude.sh": f"#!/bin/sh\n{script}\n"})
    agent = ("[agents.it]", 'kind = "claude"', f'command = "{repo.scratch}/claude.sh"')
    repo.write({"vc.toml": "\n".join([*settings, 'supervisor.agent = "none"', *agent])})
    return ["vc", "execute", "--drain", "--no-gates"]


def test_an_agent_that_gives_its_result_and_never_exits_is_ended_and_its_work_lands(
    repo, monkeypatch
):
    monkeypatch.setattr(running, "LINGER_SECONDS", 0.2)
    repo.create("One")
    stand_in(repo, f"touch one; sleep 300 & {playing('success')}; sleep 45; touch late")

    execute(repo, None, "true")

    assert [(run["outcome"], run["verified"]) for run in repo.runs()] == [("landed", True)]
    assert repo.git("diff", "--name-only", "vc/landed~", "vc/landed").split() == ["one"]


@pytest.mark.parametrize(
    ("script", "cause", "cure"),
    [(playing("not-logged-in"), "login", "log in"), ("true", "environment", "did not start")],
    ids=["no login", "no output"],
)
def test_an_agent_that_cannot_work_and_exits_0_stops_all_with_one_notice(repo, script, cause, cure):
    issues, heard = [repo.create(title) for title in ("One", "Two")], repo.scratch / "heard"

    done = repo.run(*stand_in(repo, script, f'notify = "cat >> {heard}"'), status=1)

    [notice] = map(json.loads, heard.read_text().splitlines())
    assert cure in done.stderr
    assert cure in notice["reason"]
    assert endings(repo) == [("interrupted", cause)]
    assert [repo.show(issue)["status"] for issue in issues] == ["open", "open"]


def test_the_start_up_says_who_pays_and_an_unknown_cost_is_not_shown_as_zero(repo):
    repo.create("One")
    command = stand_in(repo, f"touch one; {playing('success')} | sed s/total_cost_usd/other/")

    banner = repo.run(*command, env={"ANTHROPIC_API_KEY": "dummy"}).stdout

    assert "API key (ANTHROPIC_API_KEY)" in banner
    assert "1 run for an unknown cost" in repo.run("vc", "report").stdout
