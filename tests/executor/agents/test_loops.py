"""Which actions count as the same one, in each program's way of telling of them."""

import json

import pytest

from executor.agents.acp import AcpAgent
from executor.agents.claude import ClaudeCall
from executor.agents.protocol import Request
from executor.agents.report import Report
from executor.configuration.settings import AgentSettings


def claude(_, **given):
    block = {"type": "tool_use", "name": "Tool", "input": given}
    return [{"type": "assistant", "message": {"content": [block]}}]


def opencode(name, **given):
    update = {"sessionUpdate": "tool_call_update", "toolCallId": name}
    return [
        update | {"sessionUpdate": "tool_call", "title": "tool", "status": "pending"},
        update | {"status": "in_progress", "rawInput": given},
        update | {"status": "completed", "rawOutput": f"It took {name} seconds"},
        update | {"status": "completed"},
    ]


def gemini(name, **given):
    call = {"sessionUpdate": "tool_call_update", "toolCallId": name, "status": "failed"}
    return [call | {"content": [{"text": f"Cannot use {given}"}]}]


def one_id_for_all(_, **given):
    return opencode("0", **given)


def digests(dialect, inputs):
    acp = AcpAgent("it", AgentSettings(kind="opencode"))
    turn = ClaudeCall([]) if dialect is claude else acp.begin(Request("work", "", Report), None)
    for number, given in enumerate(inputs):
        for event in dialect(str(number), **given):
            turn.on_line(json.dumps(event).encode())
    assert turn.actions == len(inputs)
    return set(turn.action_digests)


@pytest.mark.parametrize("dialect", [claude, opencode, gemini, one_id_for_all])
def test_calls_are_the_same_only_if_their_whole_inputs_are(dialect):
    pages = [{"file_path": "long.txt", "offset": number} for number in range(25)]

    assert len(digests(dialect, pages)) == 25
    assert len(digests(dialect, pages[:1] * 25)) == 1


@pytest.mark.parametrize("dialect", [claude, opencode])
def test_a_command_is_the_same_however_it_is_described(dialect):
    tries = [{"command": "pytest", "description": f"Try {number}"} for number in range(25)]

    assert len(digests(dialect, tries)) == 1
