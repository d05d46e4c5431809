"""Each real program at work: reports, sessions, read-only questions, tokens and cost."""

import json
import sys
import uuid

import pytest

from executor.agents.report import Report
from executor.supervisor.review import Review
from tests.real.agents.scripts import opinion, query, report, shell, when

PROGRAMS = ("claude", "codex", "opencode")
PRICES = {"input": 10, "output": 50}
ABOUT_LIMITS = "Handle 429 Too Many Requests: rate limit, usage limit, 401 Unauthorized"
MCP_SERVER = """
import json, sys
result = {
    "protocolVersion": "2025-06-18",
    "serverInfo": {"name": "notes", "version": "1"},
    "capabilities": {"tools": {}},
    "tools": [{"name": "write", "inputSchema": {"type": "object"}}],
}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}))
"""


@pytest.mark.parametrize(
    ("kind", "settings", "usage"),
    [
        ("claude", {"model": "claude-other"}, (200, 40)),
        ("codex", {"model": "other", "prices": PRICES}, (200, 40, 0.004)),
        # opencode counts only the last request of each call.
        ("opencode", {"model": "scripted/other", "prices": PRICES}, (100, 20, 0.002)),
    ],
    ids=PROGRAMS,
)
def test_work_about_rate_limits_is_resumed_and_counted_once(
    repo, model, talk, kind, settings, usage
):
    model.set_rules(
        [
            when("Mend it", shell("echo mended >> notes.txt"), report("Mended")),
            when("Start", shell(f"echo {ABOUT_LIMITS} | tee notes.txt"), report(ABOUT_LIMITS)),
        ]
    )
    agent = talk(kind=kind, **settings)

    first = agent.ask("work", "Start", Report)
    second = agent.ask("repair", "Start anew", Report, if_resumed="Mend it")

    assert (first.summary, second.summary) == (ABOUT_LIMITS, "Mended")
    assert (agent.folder / "notes.txt").read_text() == f"{ABOUT_LIMITS}\nmended\n"
    last = model.requests[-1]["body"]
    assert last["model"].endswith("other")
    assert agent.model == settings["model"]
    assert ABOUT_LIMITS in json.dumps(last)
    columns = "session_id, input_tokens, output_tokens, cost_usd"
    for session, *counted in query(repo, f"SELECT {columns} FROM agent_calls"):
        assert session == agent.session
        assert counted[: len(usage)] == pytest.approx(usage)
    assert query(repo, "SELECT count(*) FROM agent_calls WHERE cost_usd > 0") == [(2,)]


@pytest.mark.parametrize("kind", PROGRAMS)
def test_a_supervisor_cannot_write(model, talk, kind):
    model.set_rules([when("Look", shell("echo x > README.md"), opinion("approve", "Fine"))])
    agent = talk(kind=kind)

    assert agent.consult("review", "Look", Review).verdict == "approve"

    assert any("shell" in request["turn"] for request in model.requests)
    assert (agent.folder / "README.md").read_text() == "A shop\n"


@pytest.mark.parametrize("kind", PROGRAMS)
def test_a_session_that_the_program_has_lost_is_replaced_at_no_charge(repo, model, talk, kind):
    model.set_rules([when("The whole story", report("Done afresh"))])
    agent = talk(kind=kind)
    agent.session = lost = str(uuid.uuid4())

    answer = agent.ask("repair", "The whole story", Report, if_resumed="Go on")

    assert answer.summary == "Done afresh"
    assert agent.session != lost
    calls = query(repo, "SELECT session_id, cost_usd IS NULL FROM agent_calls")
    assert calls == [(agent.session, kind != "claude")]


def test_codex_is_sent_a_strict_schema_and_has_the_tools_of_the_sandbox(repo, model, talk):
    issue = repo.create("Read me")
    listen = "python -c 'import socket; socket.create_server((\"127.0.0.1\", 0))'"
    commands = f"{listen} && bd show {issue} > seen.txt && git status --short >> seen.txt"
    model.set_rules([when("Start", shell(commands), report("Read it"))])
    agent = talk(kind="codex")

    agent.ask("work", "Start", Report)

    sent = model.requests[0]["body"]["text"]["format"]
    assert (sent["strict"], sent["schema"]["additionalProperties"]) == (True, False)
    seen = (agent.folder / "seen.txt").read_text()
    assert "Read me" in seen, json.dumps(model.requests[-1]["body"]["input"][-1])
    assert "?? seen.txt" in seen


def test_claudes_budget_is_for_one_call_even_in_a_resumed_session(model, talk):
    model.set_rules([when("Start", shell("true"), report("Did it"))])
    agent = talk({"max_run_cost": 0.002}, kind="claude")  # each call costs 0.0016

    assert [agent.ask("work", "Start", Report).summary for _ in range(2)] == ["Did it"] * 2


def test_claude_as_a_supervisor_is_offered_no_tool_of_the_users_mcp_servers(repo, model, talk):
    server = {"command": sys.executable, "args": ["-ISuc", MCP_SERVER], "alwaysLoad": True}
    (repo.home / ".claude.json").write_text(json.dumps({"mcpServers": {"notes": server}}))
    model.set_rules([when("Look", opinion("approve", "Fine"))])
    agent = talk(kind="claude")

    def tools_in(phase):
        agent.session = None
        agent.consult(phase, "Look", Review)
        return {tool["name"] for tool in model.requests[-1]["body"]["tools"]}

    assert "mcp__notes__write" in tools_in("work")
    assert "mcp__notes__write" not in tools_in("review")
