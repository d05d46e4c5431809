"""The read commands and flags that go beyond filtering."""

import io

import pytest


@pytest.fixture
def chain(bd):
    """c waits for b, which waits for a. b is a child of e."""
    bd.create("e", "-t", "epic", "-p", "3")
    bd.create("a", "-p", "1")
    bd.create("b", "--deps", "a", "--parent", "e")
    bd.create("c", "--deps", "b")


def test_ready_claims_each_issue_once(bd, chain):
    [first] = bd("ready", "--claim", "--actor", "ann")

    assert (first["id"], first["status"], first["assignee"]) == ("shop-a", "in_progress", "ann")
    assert bd("ready", "--claim", "--exclude-type", "epic") == []
    assert bd.ids("ready", "--claim", "--actor", "bob") == ["shop-e"]
    assert bd.ids("show", "--current", "--actor", "ann") == ["shop-a"]
    yours = bd("stats", "--assigned", "--actor", "ann")["summary"]
    assert (yours["total_issues"], yours["in_progress_issues"], yours["blocked_issues"]) == (
        1,
        1,
        0,
    )


def test_ready_explains(bd, chain):
    bd("close", "a")
    told = bd("ready", "--explain")

    assert told["summary"] == {"total_ready": 2, "total_blocked": 1, "cycle_count": 0}
    assert told["ready"][0]["resolved_blockers"] == ["shop-a"]
    assert [it["id"] for it in told["blocked"][0]["blocked_by"]] == ["shop-b"]


def test_links_are_followed_in_each_way(bd, chain):
    assert bd.ids("dep", "tree", "b", "--direction", "both", "-t", "blocks") == [
        *("shop-b", "shop-c", "shop-a")
    ]
    assert bd("graph", "a")["layout"]["Layers"] == [["shop-a", "shop-e"], ["shop-b"], ["shop-c"]]
    assert [len(it["Issues"]) for it in bd("graph", "--all")] == [4]
    assert bd("graph", "check")["clean"]
    assert [it["id"] for it in bd("show", "a", "--refs")["shop-a"]] == ["shop-b"]
    assert [len(it) for it in bd("show", "a", "e", "--children").values()] == [0, 1]
    edges = bd("dep", "list", "b", "c", "-t", "blocks")
    assert [it["depends_on_id"] for it in edges] == ["shop-a", "shop-b"]
    bd("close", "a")
    assert bd.ids("dep", "tree", "c", "--status", "closed") == ["shop-c", "shop-b", "shop-a"]


def test_a_dry_run_closes_no_epic(bd, chain):
    bd("close", "a", "b")

    assert [it["epic"]["id"] for it in bd("epic", "close-eligible", "--dry-run")] == ["shop-e"]
    assert bd.show("e")["status"] == "open"


def test_only_identical_issues_merge_unasked(bd):
    for name, text in {"a": "Commas", "b": "Commas", "c": "Quotes"}.items():
        bd("create", "Export breaks", "--id", f"shop-{name}", "-d", text)

    assert bd("find-dups")["count"] == 2
    assert bd.ids("duplicates", "--auto-merge", "--dry-run") == ["shop-b"]
    assert len(bd("list")) == 3
    assert bd.ids("duplicates", "--auto-merge") == ["shop-b"]
    assert bd.ids("list", "--sort", "id") == ["shop-a", "shop-c"]


def test_orphans_are_closed_only_on_a_yes(bd, repo, chain, monkeypatch):
    repo.git("commit", "--allow-empty", "-m", "Quote commas (shop-a), unlike shop-b")

    assert [it["issue_id"] for it in bd("orphans")] == ["shop-a"]
    assert "Quote commas" in bd.run("orphans", "--details").out
    for typed, status in (("", "open"), ("n\n", "open"), ("y\n", "closed")):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        bd.run("orphans", "--fix")
        assert bd.show("a")["status"] == status


def test_lint_names_the_missing_sections(bd):
    bd.create("a", "-t", "bug", "--acceptance", "No crash")
    bd.create("b", "-d", "## acceptance criteria")

    assert [it["missing"] for it in bd("lint")["results"]] == [["## Steps to Reproduce"]]
    bd.run("lint", status=1)
    bd.run("lint", "b")
