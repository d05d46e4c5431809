"""The Agent Client Protocol, with a small agent of our own on the other side."""

import shlex
import sys
from pathlib import Path

import pytest

from executor.agents.report import Report
from storage.ledger import calls, events
from tests.executor.agents.support import ending_of

AGENT = shlex.join([sys.executable, str(Path(__file__).with_name("small_acp_agent.py"))])


def test_a_worker_may_edit_and_its_own_cost_counts(talk, session):
    agent = talk(kind="acp", command=AGENT, prices={"input": 1, "output": 1})

    assert agent.ask("work", "Start " + "é" * 300_000, Report).summary == (
        "Start allow_once allow_once"
    )
    with session.reading() as db:
        assert calls.usage_of_session(db, "only") == (None, None, 0.25)


def test_a_supervisor_may_only_read_and_gemini_gets_its_flags(talk, session):
    agent = talk(kind="gemini", command=AGENT, model="pro", args="--debug")

    assert agent.ask("review", "Look", Report).summary == (
        "Look allow_once reject_once --acp --model pro --debug"
    )
    with session.reading() as db:
        [warning] = events.recent(db, kinds=["warning"])
    assert warning.data == {"permission_denials": ["Edit"]}


def test_gemini_has_its_own_way_to_tell_of_an_action_and_of_tokens(talk, session):
    agent = talk(kind="gemini", command=AGENT, prices={"input": 10, "output": 50})

    assert agent.ask("work", "Unannounced", Report).summary == "Looked"
    with session.reading() as db:
        assert calls.usage_of_session(db, "only") == (300, 20, 0.004)


def test_what_a_loaded_session_replays_late_is_no_part_of_the_answer(talk):
    agent = talk(kind="acp", command=AGENT, args="--loads")
    agent.session = "only"

    assert agent.ask("repair", "Whole", Report, if_resumed="Briefly").summary == "Just now"


def test_an_agent_that_cannot_resume_is_not_asked_to_and_is_told_the_whole_story(repo, talk):
    agent = talk(kind="acp", command=AGENT)
    agent.session = "earlier"

    assert agent.ask("repair", "Whole", Report, if_resumed="Rest").summary.startswith("Whole")
    logs = [log.read_text() for log in (repo.path / ".beads/runs").rglob("*.log")]
    assert [log for log in logs if "neither resume nor load" in log]


@pytest.mark.parametrize(
    ("prompt", "cause", "words"),
    [
        ("Crash", "agent_error", "Out of memory"),
        ("cancelled", "agent_error", "ended with: cancelled"),
        ("Expire", "login", "not logged in"),
    ],
)
def test_only_a_turn_that_ends_well_gives_a_report(talk, prompt, cause, words):
    ending = ending_of(talk(kind="acp", command=AGENT), prompt)

    assert ending.cause == cause
    assert words in ending.detail
    assert "Traceback" not in ending.detail


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": "true"}, "stopped speaking"),
        ({"model": "any"}, "no choice of model"),
        ({"args": "--future"}, "speaks version 2"),
    ],
)
def test_an_agent_that_is_set_up_wrongly_is_not_charged_to_the_issue(talk, settings, words):
    ending = ending_of(talk(**{"kind": "acp", "command": AGENT} | settings))

    assert (ending.outcome, ending.cause, ending.passes) == ("interrupted", "environment", False)
    assert words in ending.detail
