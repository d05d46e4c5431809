"""Streams captured from the real Codex, and the schemas that it is sent."""

import json
from pathlib import Path

import pytest

from executor.agents.codex import CodexCall
from executor.agents.report import Report
from executor.agents.strict_schema import strict_schema
from executor.configuration.settings import Prices
from executor.supervisor.assessment import Assessment
from executor.supervisor.planning import Plan
from executor.supervisor.review import Review


def stream(name):
    return (Path(__file__).with_name("streams") / f"codex-{name}.jsonl").read_bytes().splitlines()


def hearing(lines, prices=None):
    turn = CodexCall(["codex"], prices)
    for line in lines:
        turn.on_line(line)
    return turn


def test_a_success_gives_its_report_its_tokens_its_actions_and_no_cost():
    turn = hearing(stream("file-change"))

    reply = turn.reply(0)

    assert json.loads(reply.answer)["summary"] == "fixed add"
    assert (reply.fault, reply.usage) == (None, (200, 40, None))
    assert (turn.actions, turn.last_action) == (1, "Edit: /sandbox/wt/calc.py")


def test_a_report_without_the_final_event_is_no_result():
    reply = hearing(stream("file-change")[:-1]).reply(0)

    assert (reply.answer, reply.fault.cause) == (None, "agent_error")


@pytest.mark.parametrize(("cached_price", "cost"), [(1, 0.0053), (None, 0.008)])
def test_cached_tokens_have_their_own_price_if_one_is_given(cached_price, cost):
    none, most = b'"cached_input_tokens":0', b'"cached_input_tokens":300'
    lines = [line.replace(none, most) for line in stream("resume")]

    turn = hearing(lines, Prices(input=10, output=50, cached_input=cached_price))

    assert turn.reply(0).usage == pytest.approx((400, 80, cost))


@pytest.mark.parametrize(
    ("name", "cause", "passes"),
    [
        ("401", "login", False),
        ("missing-key", "login", False),
        ("no-credit", "login", False),
        ("429", "quota", True),
        ("usage-limit", "quota", True),
        ("500", "environment", True),
        ("sigterm", "agent_error", False),
    ],
)
def test_each_bad_ending_has_its_cause(name, cause, passes):
    fault = hearing(stream(name)).reply(1).fault

    assert (fault.cause, fault.passes) == (cause, passes)


def test_an_action_is_one_short_line_without_control_codes():
    event = {"type": "item.started", "item": {"command": "cat <<E\n\x1b[2J" + "x" * 500}}

    assert hearing([json.dumps(event).encode()]).last_action == "Shell: cat <<E [2J" + "x" * 81


@pytest.mark.parametrize("shape", [Report, Assessment, Review, Plan])
def test_a_strict_schema_requires_every_field_and_allows_no_other(shape):
    schema = strict_schema(shape)

    for part in (schema, *schema["$defs"].values()):
        assert part["required"] == list(part["properties"])
        assert part["additionalProperties"] is False
        assert all(it.get("type") and "default" not in it for it in part["properties"].values())
