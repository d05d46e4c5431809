"""The executor's limits and its watchdog, with the real programs."""

import json
import time

import pytest

from executor.agents.report import Report
from tests.executor.agents.support import ending_of
from tests.real.agents.scripts import query, report, shell, when
from tests.support.executing import endings

UNSUPERVISED = '[supervisor]\nagent = "none"\n'


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_an_agent_that_goes_in_circles_is_stopped(model, talk, kind):
    model.set_rules([when("Start", *[shell("ls")] * 25, {"hang": 60})])

    ending = ending_of(talk(kind=kind))

    assert (ending.cause, "repeating itself" in ending.detail) == ("stalled", True)


@pytest.mark.usefixtures("never_given_up_on")
def test_the_same_action_is_no_circle_while_it_changes_files(model, talk):
    model.set_rules([when("Start", *[shell("echo one >> tally")] * 22, report("Counted"))])
    agent = talk(kind="claude")

    assert agent.ask("work", "Start", Report).summary == "Counted"
    assert (agent.folder / "tally").read_text() == "one\n" * 22


def test_after_a_quota_the_executor_waits_for_the_reset_and_resumes_the_session(repo, model):
    repo.write({"vc.toml": f'poll_interval = "0.2s"\n{UNSUPERVISED}'})
    repo.create("Greet")
    repo.env["CLAUDE_CODE_OAUTH_TOKEN"] = repo.env.pop("ANTHROPIC_API_KEY")
    reset = int(time.time()) + 20
    limit = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    model.set_rules(
        [
            when("in a new directory", shell("echo world >> greeting"), report("Greeted")),
            when("Greet", shell("echo hello > greeting"), {"http": 429, "headers": headers}),
        ]
    )

    output = repo.run("vc", "execute", "--drain", "--agent", "claude", "--gate", "true").stdout

    assert "subscription" in output
    assert endings(repo) == [("interrupted", "quota"), ("landed", None)]
    assert repo.git("show", "vc/landed:greeting") == "hello\nworld"
    assert query(repo, "SELECT count(DISTINCT session_id) FROM runs") == [(1,)]
    assert model.requests[-2]["time"] >= reset
    assert "echo hello" in json.dumps(model.requests[-1]["body"])


def test_a_limit_on_cost_is_refused_for_an_agent_whose_cost_is_unknown(repo):
    start = ("vc", "execute", "--dry-run", "--gate", "true", "--max-cost", "5", "--agent")

    assert "prices" in repo.run(*start, "codex", status=2).stderr
    assert "API key (ANTHROPIC_API_KEY)" in repo.run(*start, "claude").stdout
