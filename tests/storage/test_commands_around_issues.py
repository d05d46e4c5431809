"""Comments, labels, trees, epics, deferring and deleting."""

import json


def write_issues(repo, **waits):
    edges = {
        name: [{"depends_on_id": it, "type": "blocks"} for it in waits[name]] for name in waits
    }
    lines = (json.dumps({"id": it, "title": it, "dependencies": edges[it]}) for it in waits)
    repo.issue_file.write_text("\n".join(lines) + "\n")


def test_comments_and_notes_add_up(bd, repo):
    bd.create("a")
    repo.write({"text": "from a file\n"})
    bd("comment", "a", "two", "words", "--author", "ann")
    bd("comments", "add", "a", "-f", "text")
    bd("note", "a", "one")

    assert bd("note", "a", "two")["notes"] == "one\ntwo"
    said = [(it["author"], it["text"]) for it in bd("comments", "a")]
    assert said == [("ann", "two words"), ("Tester", "from a file")]
    assert "  two words" in bd.run("comments", "a").out
    assert "empty" in bd.run("note", "a", " ", status=1).err


def test_labels_go_on_all_the_issues_or_none(bd):
    for name in "abc":
        bd.create(name)
    bd("label", "add", "a", "b", "ui,db")
    bd("label", "remove", "b", "db")
    bd.run("label", "add", "a", "nope", "lost", status=1)

    assert bd("label", "list", "a") == ["db", "ui"]
    assert bd("label", "list-all") == [{"label": "db", "count": 1}, {"label": "ui", "count": 2}]
    assert bd("count", "-l", "ui") == {"count": 2}
    assert bd("count", "--by-priority") == {"total": 3, "groups": [{"group": "P2", "count": 3}]}


def test_a_tree_shows_each_issue_once_and_says_where_it_was_cut(bd, repo):
    write_issues(repo, a="bc", b="d", c="d", d="")

    tree = [(it["id"], it["depth"], it["parent_id"]) for it in bd("dep", "tree", "a")]
    assert tree == [("a", 0, ""), ("b", 1, "a"), ("d", 2, "b"), ("c", 1, "a")]
    assert [it["truncated"] for it in bd("dep", "tree", "a", "-d", 1)] == [False, True, True]
    assert bd.ids("dep", "tree", "b", "--reverse") == ["b", "a"]
    assert bd.ids("dep", "list", "d", "--direction", "up") == ["b", "c"]


def test_cycles_that_came_with_the_file_are_found(bd, repo):
    write_issues(repo, a="b", b="c", c="a", d="d", e="a")

    cycles = sorted("".join(it["id"] for it in cycle) for cycle in bd("dep", "cycles"))

    assert cycles[0] in "abcab"
    assert (len(cycles[0]), cycles[1:]) == (3, ["d"])
    assert bd.ids("dep", "tree", "a") == ["a", "b", "c"]


def test_dangling_links_go_only_when_asked(bd, repo):
    write_issues(repo, a=["b", "gone", "external:x:y"], b=[])

    assert bd("repair-deps")["orphans"] == [{"issue_id": "a", "depends_on_id": "gone"}]
    assert bd("repair-deps", "--fix")["fixed"] == 1
    [issue] = bd("list", "--id", "a")
    assert [it["depends_on_id"] for it in issue["dependencies"]] == ["b", "external:x:y"]


def test_an_epic_is_finished_when_it_has_children_and_all_are_closed(bd):
    bd.create("empty", "-t", "epic")
    bd.create("epic", "-t", "epic")
    bd.create("child", "--parent", "epic")
    assert bd("epic", "status", "--eligible-only") == []

    bd("close", "child")

    assert "1/1  shop-epic — epic (ready to close)" in bd.run("epic", "status").out
    assert bd("epic", "close-eligible")["closed"] == ["shop-epic"]


def test_a_deferred_issue_is_not_ready_until_it_is_brought_back(bd):
    bd.create("a")

    [issue] = bd("defer", "a", "--until=2099-01-01T00:00:00Z")
    assert (issue["status"], issue["defer_until"]) == ("deferred", "2099-01-01T00:00:00Z")
    assert bd("ready") == []

    bd("undefer", "a")
    assert bd.ids("ready") == ["shop-a"]
    bd("close", "a")
    assert "Reopen it first" in bd.run("defer", "a", status=1).err


def test_deleting_takes_force_and_leaves_a_tombstone_without_links(bd, repo):
    bd.create("a")
    bd.create("b", "--deps", "a")
    before = repo.issue_file.read_text()

    assert "--force" in bd.run("delete", "a").out
    assert repo.issue_file.read_text() == before

    assert bd("delete", "a", "--force")["dependencies_removed"] == 1
    dead, freed = map(json.loads, repo.issue_file.read_text().splitlines())
    assert (dead["status"], dead["deleted_by"]) == ("tombstone", "Tester")
    assert "dependencies" not in freed
    assert bd.ids("list", "--all") == bd.ids("ready") == ["shop-b"]
