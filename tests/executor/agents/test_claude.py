"""Streams captured from the real Claude Code, cut down to the fields that say how it ended."""

import json
import os
from pathlib import Path
from unittest import mock

import pytest

from executor.agents.claude import ClaudeAgent, ClaudeCall
from executor.configuration.settings import AgentSettings
from executor.sandbox.environment import inherited
from storage import times
from storage.ledger.calls import Usage

STREAMS = Path(__file__).with_name("streams")


def stream(name):
    return (STREAMS / f"claude-{name}.jsonl").read_bytes().splitlines()


def hearing(lines, counted=None):
    turn = ClaudeCall(["claude"], counted)
    for line in lines:
        turn.on_line(line)
    return turn


def test_a_success_gives_its_report_its_usage_and_its_session_despite_stray_lines():
    turn = hearing([b"Warning: \xff", b"[]", b'{"type": "new"}', *stream("success")])

    reply = turn.reply(0)

    assert json.loads(reply.answer) == {"status": "completed", "summary": "fixed add"}
    assert (reply.fault, reply.usage, turn.finished) == (None, (200, 40, 0.0016), True)
    assert turn.session == json.loads(stream("success")[0])["session_id"]


def test_a_resumed_session_gives_its_running_total():
    assert hearing(stream("resume")).reply(0).usage == (400, 80, 0.0032)


@pytest.mark.parametrize("calls_in_its_totals", [1, 2], ids=["older", "newer"])
def test_a_resumed_call_is_counted_whether_or_not_the_totals_hold_the_first(calls_in_its_totals):
    first = Usage(200, 40, 0.25)
    read, written, cost = (calls_in_its_totals * amount for amount in first)
    totals = {"modelUsage": {"it": {"inputTokens": read, "outputTokens": written}}}
    result = {"type": "result", "usage": {"output_tokens": 40}, "total_cost_usd": cost} | totals

    assert hearing([json.dumps(result).encode()], first).reply(0).usage.beyond(first) == first


def test_a_second_result_without_a_report_does_not_lose_the_first():
    reply = hearing(stream("background-task-two-results")).reply(0)

    assert json.loads(reply.answer)["status"] == "completed"


@pytest.mark.parametrize(
    ("name", "status"), [("no-structured-output", 0), ("invalid-structured-output", 1)]
)
def test_a_missing_report_is_never_taken_for_completed_work(name, status):
    reply = hearing(stream(name)).reply(status)

    assert (reply.answer, reply.fault, reply.by_exit_status) == (None, None, False)


@pytest.mark.parametrize(
    ("name", "cause", "passes"),
    [
        ("401", "login", False),
        ("not-logged-in", "login", False),
        ("no-credit", "login", False),
        ("429", "quota", True),
        ("429-retry-after", "quota", True),
        ("usage-limit", "quota", True),
        ("500", "environment", True),
        ("server-down", "environment", True),
        ("timeout", "environment", True),
    ],
)
def test_a_fault_of_the_service_is_not_charged_to_the_issue(name, cause, passes):
    fault = hearing(stream(name)).reply(1).fault

    assert (fault.outcome, fault.cause, fault.passes) == ("interrupted", cause, passes)


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("max-turns", 1, "maximum number of turns"),
        ("max-budget", 1, "maximum budget"),
        ("resume-unknown", 1, "No conversation found"),
        ("sigint", 0, "Claude Code ended"),
        ("sigterm", 143, "exit status 143, and no result"),
    ],
)
def test_a_turn_that_ends_early_fails_whatever_its_exit_status(name, status, words):
    fault = hearing(stream(name)).reply(status).fault

    assert (fault.outcome, fault.cause) == ("failed", "agent_error")
    assert words in fault.detail


def test_prose_about_rate_limits_is_no_quota():
    prose = "API Error: 429 Too Many Requests. You have hit the rate limit and the usage limit."
    *events, result = map(json.loads, stream("success"))
    events += [
        {"type": "assistant", "message": {"content": [{"type": "text", "text": prose}]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": prose}]}},
        result | {"result": prose},
    ]

    reply = hearing(json.dumps(event).encode() for event in events).reply(0)

    assert (reply.fault, json.loads(reply.answer)["status"]) == (None, "completed")


def test_a_subscription_limit_says_when_it_ends():
    assert hearing(stream("usage-limit")).reply(1).fault.until == 1798204850 * times.SECOND


@pytest.mark.parametrize(("name", "given_up"), [("401", True), ("429", False), ("500", False)])
def test_only_a_bad_key_is_given_up_on_at_the_second_retry(name, given_up):
    retries = [line for line in stream(name) if b"api_retry" in line]

    assert not hearing(retries[:1]).finished
    assert hearing(retries[:2]).finished is given_up


def test_the_last_tool_call_is_told_in_a_line():
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "pytest\n  -q"}}
    event = {"type": "assistant", "message": {"content": [{"type": "text"}, call]}}

    turn = hearing([json.dumps(event).encode()] * 2)

    assert (turn.actions, turn.last_action) == (2, "Bash: pytest -q")


@pytest.mark.parametrize(
    ("error", "status", "said", "cause", "passes"),
    [
        ("oauth_org_not_allowed", 403, "Not for this organization", "login", False),
        ("account_on_hold", None, "On hold", "login", False),
        ("cloud_credential_error", None, "Could not load credentials", "login", False),
        ("model_not_found", 404, "There's an issue with the selected model", "environment", False),
        ("unknown", 400, "You have reached your specified API usage limits.", "quota", True),
        ("overloaded", 529, "Overloaded", "environment", True),
        ("invalid_request", None, "Prompt is too long", "agent_error", False),
        ("max_output_tokens", None, "It exceeded the output token maximum", "agent_error", False),
    ],
)
def test_each_kind_of_error_is_laid_at_the_right_door(error, status, said, cause, passes):
    result = {"type": "result", "is_error": True, "api_error_status": status, "result": said}
    events = [{"type": "assistant", "error": error}, result]

    fault = hearing(json.dumps(event).encode() for event in events).reply(1).fault

    assert (fault.cause, fault.passes) == (cause, passes)
    assert said in fault.detail


@pytest.mark.parametrize(
    ("route", "passed"),
    [
        ({}, set()),
        ({"CLAUDE_CODE_USE_BEDROCK": "1"}, {"AWS_REGION", "AWS_PROFILE"}),
        ({"CLAUDE_CODE_USE_VERTEX": "1"}, {"CLOUD_ML_REGION"}),
    ],
)
def test_a_cloud_gets_its_region_and_profile_but_no_key_to_the_account(route, passed):
    names = ("AWS_REGION", "AWS_PROFILE", "AWS_SECRET_ACCESS_KEY", "CLOUD_ML_REGION")

    with mock.patch.dict(os.environ, route | dict.fromkeys(names, "dummy"), clear=True):
        given = inherited(ClaudeAgent("claude", AgentSettings(kind="claude")).variables)

    assert given.keys() == route.keys() | passed
