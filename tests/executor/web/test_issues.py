"""The backlog's pages, and reading and changing one issue."""

import json
from datetime import UTC, datetime, timedelta

from tests.executor.web.dashboard import Dashboard
from tests.support.repo import wait_until


def track(repo, issues):
    """Write a tracker from {number: fields}, where `links` maps numbers to types."""
    with repo.issue_file.open("w") as file:
        for number, fields in issues.items():
            born = f"2025-01-01T00:{number // 60:02}:{number % 60:02}Z"
            issue = {"id": f"t-{number}", "title": f"Task {number}", "status": "open"}
            issue |= {"priority": 2, "issue_type": "task", "created_at": born, "updated_at": born}
            issue["dependencies"] = [
                {"issue_id": issue["id"], "depends_on_id": f"t-{other}", "type": kind}
                for other, kind in fields.pop("links", {}).items()
            ]
            print(json.dumps(issue | fields), file=file)


def ids(issues):
    return [it["id"] for it in issues]


def test_every_issue_is_on_a_page_with_its_state_and_what_it_waits_for(repo):
    special = {
        250: {"links": {0: "blocks"}, "description": "Paint the zebra"},
        251: {"labels": ["no-auto-claim"], "issue_type": "epic"},
        252: {"links": {251: "parent-child"}, "priority": 1},
        253: {"status": "closed", "closed_at": "2025-02-01T00:00:00Z", "title": "Zebra"},
    }
    track(repo, {number: {} for number in range(250)} | special)
    get = Dashboard(repo).get

    first, second = get("backlog"), get("backlog?offset=200")
    assert first["counts"] == {"ready": 250, "waiting": 2, "proposed": 1, "closed": 1}
    assert len(set(ids(first["issues"] + second["issues"]))) == first["total"] == 253
    [found] = get("backlog?q=zebra")["issues"]
    assert (found["id"], found["waits_for"]) == ("t-250", ["t-0"])
    assert ids(get("backlog?q=zebra&state=closed")["issues"]) == ["t-253"]
    for query in ("priority=1", "under=t-251"):
        [held] = get(f"backlog?{query}")["issues"]
        assert (held["id"], held["state"], held["waits_for"]) == ("t-252", "waiting", ["t-251"])
    assert ids(get("backlog?label=No-Auto-Claim&type=epic")["issues"]) == ["t-251"]
    assert get("issues/t-252")["state"] == "waiting"
    assert "priority" in get("backlog?priority=9", 422)["error"]


def test_the_kept_states_follow_an_edit_a_new_file_and_the_time(repo):
    track(repo, {0: {}, 1: {}})
    dashboard = Dashboard(repo)

    def ready():
        return ids(dashboard.get("backlog?state=ready")["issues"])

    assert ready() == ["t-0", "t-1"]
    repo.bd("dep", "add", "t-1", "t-0")
    assert ready() == ["t-0"]
    soon = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    track(repo, {0: {}, 1: {"links": {0: "blocks"}}, 2: {"defer_until": soon}})
    assert dashboard.get("backlog")["total"] == 3
    wait_until(lambda: ready() == ["t-0", "t-2"])


def test_a_graph_follows_what_orders_work_and_ends_at_circles_and_crowds(repo):
    chain = {1: {"links": {3: "blocks"}}, 2: {"links": {1: "blocks", 4: "related"}}}
    chain |= {3: {"links": {2: "blocks"}}, 4: {"links": {5: "blocks"}}, 5: {}}
    track(repo, chain | {9: {}} | {it: {"links": {9: "parent-child"}} for it in range(10, 60)})
    get = Dashboard(repo).get

    graph = get("issues/t-2")["graph"]
    assert (sorted(ids(graph["issues"])), graph["is_cut"]) == (["t-1", "t-2", "t-3", "t-4"], False)
    epic = get("issues/t-9")
    assert (len(epic["dependents"]), len(epic["graph"]["issues"])) == (50, 30)
    assert epic["graph"]["is_cut"]


def test_a_change_is_refused_if_what_was_seen_has_changed(repo):
    issue = repo.create("Paint")
    post = Dashboard(repo).post
    edit = f"issues/{issue}/edit"

    saved = post(
        edit, fields={"priority": 0, "title": "Sand"}, seen={"title": "Paint", "notes": ""}
    )
    assert saved["warnings"] == []
    assert "title" in post(edit, 409, fields={"title": "Oil"}, seen={"title": "Paint"})["error"]
    assert "title is required" in post(edit, 400, fields={"title": " "})["error"]
    assert "status" in post(edit, 422, fields={"status": "closed"})["error"]
    assert "does not hold it back" in post(edit, fields={"labels": ["wip"]})["warnings"][0]
    post(f"issues/{issue}/comment", message="Twice")
    post(f"issues/{issue}/close", message="Done", seen={"status": "open"})
    post(f"issues/{issue}/close", 409, seen={"status": "open"})
    shown = repo.show(issue)
    assert (shown["title"], shown["priority"], shown["close_reason"]) == ("Sand", 0, "Done")
    assert shown["comments"][0]["text"] == "Twice"
    post(f"issues/{issue}/reopen")
    assert repo.show(issue)["status"] == "open"
