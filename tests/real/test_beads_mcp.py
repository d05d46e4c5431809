"""The real beads-mcp server, spoken to as an agent's client speaks to it, on top of our `bd`."""

import itertools
import json
import select
import subprocess

import pytest

from tests.support.forked import issues_in_file
from tests.support.repo import PATIENCE


class ToolError(Exception):
    pass


class Client:
    """MCP over stdio: JSON-RPC, one message to a line."""

    def __init__(self, server):
        self.server = server
        self.numbers = itertools.count(1)
        hello = {"name": "tests", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=hello)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def ask(self, method, **params):
        self.send(id=(asked := next(self.numbers)), method=method, params=params)
        while True:
            assert select.select([self.server.stdout], [], [], PATIENCE)[0], f"{method}: no answer"
            if (message := json.loads(self.server.stdout.readline())).get("id") == asked:
                assert "result" in message, message
                return message["result"]

    def __call__(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise ToolError(result["content"][0]["text"])
        if answer := result.get("structuredContent"):
            return answer.get("result", answer)
        return json.loads(result["content"][0]["text"])

    def ids(self, tool, **arguments):
        return [issue["id"] for issue in self(tool, **arguments)]


@pytest.fixture
def mcp(folder, installed):
    with subprocess.Popen(
        [installed("beads-mcp/bin/beads-mcp")],
        cwd=folder.path,
        env=folder.env | {"FASTMCP_CHECK_FOR_UPDATES": "off", "BEADS_ACTOR": "agent"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    ) as server:
        try:
            yield Client(server)
        finally:
            server.kill()


def test_an_agent_plans_works_and_finishes(repo, mcp):
    mcp("context", workspace_root=str(repo.path))
    till = mcp("create", title="Mend the till", issue_type="bug", priority=1, labels=["till"])["id"]
    sale = mcp("create", title="Start the sale", design="Half price", acceptance="It sells")["id"]
    mcp("dep", issue_id=sale, depends_on_id=till)

    assert mcp.ids("ready") == [till]
    assert [(it["id"], it["blocked_by"]) for it in mcp("blocked")] == [(sale, [till])]
    assert mcp.ids("list", labels=["till"], issue_type="bug", query="mend") == [till]
    assert [it["id"] for it in mcp("show", issue_id=sale)["dependencies"]] == [till]

    claimed = mcp("claim", issue_id=till, brief=False)
    assert (claimed["status"], claimed["assignee"]) == ("in_progress", "agent")
    mcp("update", issue_id=till, priority=0, description="It's $(stuck) — again")
    mcp("note", issue_id=till, text="The drawer jams")
    mcp("comment", issue_id=till, text="Oiled it")
    assert [(it["author"], it["text"]) for it in mcp("comments", issue_id=till)] == [
        ("agent", "Oiled it")
    ]
    found = mcp("create", title="Buy oil", priority=3, deps=[f"discovered-from:{till}"])["id"]
    mcp("close", issue_id=till, reason="Mended")

    assert mcp.ids("ready", sort_policy="priority") == [sale, found]
    summary = mcp("stats")["summary"]
    assert [summary[f"{kind}_issues"] for kind in ("total", "closed", "ready")] == [3, 1, 2]
    kept = issues_in_file(repo)[till]
    assert (kept["priority"], kept["close_reason"]) == (0, "Mended")
    assert (kept["description"], kept["notes"]) == ("It's $(stuck) — again", "The drawer jams")

    assert mcp.ids("reopen", issue_ids=[till], reason="Jammed again") == [till]
    assert mcp.ids("blocked") == [sale]


def test_an_agent_starts_a_tracker_and_learns_why_a_call_was_refused(folder, mcp):
    folder.git("init", "-q")
    mcp("context", workspace_root=str(folder.path))
    mcp("context", action="init", prefix="till")
    issue = mcp("create", title="Count the float")["id"]
    folder.bd("update", issue, "--claim", "--actor", "colleague")

    assert issue.startswith("till-")
    assert "bd ready" in mcp.ask("resources/read", uri="beads://quickstart")["contents"][0]["text"]
    with pytest.raises(ToolError, match="colleague"):
        mcp("claim", issue_id=issue)
    with pytest.raises(ToolError, match="already"):
        mcp("create", title="Overwrite it", id=issue)
    assert issues_in_file(folder)[issue]["title"] == "Count the float"
