"""Gemini CLI, which departs from the Agent Client Protocol in several ways."""

import json

import pytest

from executor.agents.report import Report
from executor.supervisor.review import Review
from tests.executor.agents.support import ending_of
from tests.real.agents.scripts import opinion, query, refusal, report, shell, when


@pytest.fixture
def gemini(talk):
    return lambda: talk(kind="gemini", model="scripted", prices={"input": 10, "output": 50})


def test_it_works_is_resumed_and_is_counted(repo, model, gemini):
    model.set_rules(
        [
            when("Mend it", report("Mended")),
            when("Start", shell("echo made > notes.txt"), report("Made")),
        ]
    )
    agent = gemini()

    first = agent.ask("work", "Start", Report)
    second = agent.ask("repair", "Start anew", Report, if_resumed="Mend it")

    assert (first.summary, second.summary) == ("Made", "Mended")
    assert (agent.folder / "notes.txt").read_text() == "made\n"
    assert "echo made" in json.dumps(model.requests[-1]["body"])
    counted = query(repo, "SELECT input_tokens, output_tokens, cost_usd, valid FROM agent_calls")
    assert counted == [(200, 40, 0.004, 1), (100, 20, pytest.approx(0.002), 1)]


def test_as_a_supervisor_it_cannot_write(model, gemini):
    model.set_rules([when("Look", shell("echo x > README.md"), opinion("approve", "Fine"))])
    agent = gemini()

    assert agent.consult("review", "Look", Review).verdict == "approve"
    assert (agent.folder / "README.md").read_text() == "A shop\n"


@pytest.mark.parametrize(("status", "cause"), [(401, "login"), (404, "environment")])
def test_a_refusal_by_the_service_is_not_charged_to_the_issue(model, gemini, status, cause):
    model.set_rules([when("Start", refusal(status, code=status))])

    ending = ending_of(gemini())

    assert (ending.outcome, ending.cause, ending.passes) == ("interrupted", cause, False)
