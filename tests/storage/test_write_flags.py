"""Beads' less common ways to change issues do what they do there."""

import json
import shlex

import pytest

from tests.support.lines import FILE, edge, line


@pytest.fixture
def typed(bd, repo):
    """Run a command line on the issues a, b and c, and return its JSON."""
    issues = line("a", metadata={"team": "x"}, ephemeral=True) + line("b") + line("c")
    repo.write({FILE: issues, "text": "\ufeffOne\r\nTwo", "empty": "", "meta": '{"n": 1}'})
    return lambda command: bd(*shlex.split(command))


def links_of(bd, issue_id):
    return {it["id"]: it["dependency_type"] for it in bd.show(issue_id).get("dependencies", ())}


def test_each_flag_sets_its_field(typed):
    expected = {
        "new T -m Words": {"description": "Words"},
        "create T --description-file text": {"description": "One\nTwo"},
        "create T --design-file text --spec-id S": {"design": "One\nTwo", "spec_id": "S"},
        "create T -d D --skills Go --context C": {
            "description": "D\n\n## Required Skills\nGo\n\n## Context\nC"
        },
        "create T --append-notes N -t Enhancement": {"notes": "N", "issue_type": "feature"},
        "create T --metadata @meta": {"metadata": {"n": 1}},
        "q Two words -p 0 -l x": {"title": "Two words", "priority": 0, "labels": ["x"]},
        "update a --metadata @meta": {"metadata": {"team": "x", "n": 1}},
        "update a --set-metadata n=2 --set-metadata s=NaN --unset-metadata team": {
            "metadata": {"n": 2, "s": "NaN"}
        },
        "update a --persistent": {"ephemeral": None},
        "update a --body-file empty --allow-empty-description": {"description": None},
        "assign a Ann": {"assignee": "Ann"},
        "priority a P1": {"priority": 1},
        "tag a urgent": {"labels": ["urgent"]},
        "update a -s closed --session S1": {"closed_by_session": "S1"},
        "close b --comment Why --session S2": {"close_reason": "Why", "closed_by_session": "S2"},
        "close b --resolution Fixed": {"close_reason": "Fixed"},
        "close b --reason-file text": {"close_reason": "One\nTwo"},
        "done c 'All there'": {"id": "shop-c", "close_reason": "All there"},
    }
    for command, fields in expected.items():
        answer = typed(command)
        issue = answer[0] if isinstance(answer, list) else answer
        assert {name: issue.get(name) for name in fields} == fields, command


def test_a_mistake_is_explained_and_changes_nothing(typed, bd, repo):
    node = {"key": "k", "title": "T"}
    files = {
        "open.md": "## One\n```\n## Two",
        "bad.md": "## Good\n## Bad\n### Priority\n9",
        "lost.json": json.dumps({"nodes": [node], "edges": [{"from_key": "k", "to_key": "z"}]}),
        "odd.json": json.dumps({"nodes": [node | {"titel": "U"}]}),
        "circle": '{"from": "a", "to": "b"}\n{"from": "b", "to": "a"}',
    }
    repo.write(files)
    before = bd("list", "--all")
    for command, message in {
        "create T --metadata [1]": "must be a JSON object",
        "create T --metadata {": "is not JSON",
        "create T -d D --stdin": "description once",
        "create T --stdin --design-file -": "Only one text",
        "create T --waits-for a --waits-for-gate some": "invalid gate",
        "create T -f text": "use --body-file",
        "create -f text": "no issues",
        "create -f open.md": "line 2 never ends",
        "create -f bad.md": "invalid priority",
        "create --graph lost.json": "the key 'z'",
        "create --graph odd.json": "nodes.0.titel",
        "update a --set-metadata key": "KEY=VALUE",
        "delete --from-file empty -f": "Name the issues",
        "dep add a": "Name two issues",
        "dep add a b --blocked-by c": "Name two issues",
        "dep add --file circle --no-cycle-check": "cycle",
        "dep add --file meta": "Line 1 lacks",
        "dep unrelate a b": "not related",
        "duplicate a --of a": "Name another",
        "rename a shop-b": "already exists",
        "rename a other-1": "Only `bd create --force`",
    }.items():
        assert message in bd.run(*command.split(), status=1).err, command
    assert bd("list", "--all") == before


def test_an_empty_file_clears_the_description_and_the_old_text_is_quoted(typed, bd):
    typed("update a -d Words")

    warning = bd.run("update", "a", "--body-file", "empty").err

    assert "cleared the description. The old text:\nWords" in warning
    assert "description" not in bd.show("a")


def test_of_reasons_that_are_not_one_for_each_the_last_is_kept(typed, bd):
    assert "Only the last reason" in bd.run("close", "a", "-r", "One", "-r", "Two").err
    assert bd.show("a")["close_reason"] == "Two"


def test_a_dry_run_changes_nothing(typed, bd):
    before = bd("list", "--all")

    assert typed("create T --parent a --deps blocks:b --dry-run")["id"] == "shop-a.1"
    assert typed("delete a --force --dry-run")["would_delete"] == ["shop-a"]
    assert bd("list", "--all") == before


def test_close_takes_a_reason_for_each_and_can_claim_the_next(typed):
    typed("create Hers -p 0 -a Ann")

    answer = typed("close a b -r One -r Two --claim-next")

    assert [it["close_reason"] for it in answer["closed"]] == ["One", "Two"]
    assert (answer["claimed"]["id"], answer["claimed"]["status"]) == ("shop-c", "in_progress")
    assert [it["close_reason"] for it in typed("close a b -r Three -r Four")] == ["Three", "Four"]


def test_each_way_to_add_a_link(typed, bd, repo):
    repo.write({"edges": '\n{"issue_id": "b", "depends_on_id": "c"}\r\n'})
    for command in (
        *("link b c", "dep add b --blocked-by c", "dep add b --depends-on c"),
        *("dep c --blocks b", "dep c -b b", "dep add --file edges"),
    ):
        assert typed(command)["status"] == "added"
        assert links_of(bd, "b") == {"shop-c": "blocks"}, command
        typed("dep rm b c")

    assert typed("dep relate b c") == {"id1": "shop-b", "id2": "shop-c", "related": True}
    assert links_of(bd, "c") == {"shop-b": "relates-to"}
    typed("unrelate c b")
    assert links_of(bd, "b") == links_of(bd, "c") == {}


def test_waiting_for_all_children_or_for_any(typed, bd):
    for command in ("create One --parent b", "create Two --parent b", "close b.1"):
        typed(command)

    every = typed("create All --waits-for b")
    typed("create Any --waits-for b --waits-for-gate any-children")

    assert bd.ids("blocked") == [every["id"]]


def test_issues_from_markdown(typed, bd, repo):
    text = "# Plan\n## One\nWhy\n```\n## code\n```\n### Steps\nGo\n### Priority\nP1\n## Two\n"
    repo.write({"plan.md": f"{text}### Labels\nx, y\n### Type\nbug\n### Dependencies\n- shop-b\n"})

    one, two = typed("create -f plan.md")

    assert (one["description"], one["priority"]) == ("Why\n```\n## code\n```\n### Steps\nGo", 1)
    assert (two["title"], two["labels"], two["issue_type"]) == ("Two", ["x", "y"], "bug")
    assert links_of(bd, two["id"]) == {"shop-b": "blocks"}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_code_in_markdown_neither_adds_an_issue_nor_hides_one(typed, repo, ending):
    codes = ["~~~\n## a\n~~~", "````md\n```\n## b\n````", "```c``` d", "- ```\n  e\n  ```", "End"]
    text = "".join(f"## Issue {n}\n{code}\n" for n, code in enumerate(codes))
    repo.write({"plan.md": text.replace("\n", ending)})

    assert [issue["description"] for issue in typed("create -f plan.md")] == codes


def test_a_file_that_is_not_utf_8_is_named(bd, repo):
    repo.write({"old": "Café".encode("cp1252"), "new": "Café"})

    assert "old is not all UTF-8" in bd.run("create", "A", "--body-file", "old").err
    assert "UTF-8" not in bd.run("create", "B", "--body-file", "new").err


def test_issues_from_a_graph(typed, bd, repo):
    kid = {"key": "kid", "title": "K", "parent_key": "top", "metadata_refs": {"epic": "top"}}
    plan = {"nodes": [kid, {"key": "top", "title": "T", "type": "epic"}]}
    repo.write({"plan": json.dumps(plan | {"edges": [{"from_key": "kid", "to_id": "shop-b"}]})})

    ids = typed("create --graph plan")["ids"]

    assert links_of(bd, ids["kid"]) == {ids["top"]: "parent-child", "shop-b": "blocks"}
    assert bd.show(ids["kid"])["metadata"] == {"epic": ids["top"]}


def test_a_label_is_passed_to_children_and_a_deletion_to_dependents(typed, bd, repo):
    repo.write({"ids": "# old\r\n\r\nb\r\n"})
    typed("create Kid --parent b")
    typed("dep add c b.1")

    given = typed("label propagate b x")
    deleted = typed("delete --from-file ids --cascade -f")["deleted"]

    assert given == [{"issue_id": "shop-b.1", "label": "x", "status": "propagated"}]
    assert deleted == ["shop-b", "shop-b.1", "shop-c"]


@pytest.mark.parametrize(
    ("command", "kind"),
    [("duplicate a --of b", "duplicates"), ("supersede a --with b", "supersedes")],
)
def test_an_issue_gives_way_to_another(typed, bd, command, kind):
    typed("dep add c a")

    assert "`bd dep add shop-c shop-b`" in bd.run(*command.split()).err
    assert (bd.show("a")["status"], links_of(bd, "a")) == ("closed", {"shop-b": kind})


def test_a_new_id_is_followed_by_links_and_texts(bd, repo):
    waiter = line("b", dependencies=[edge("a")], notes="shop-a.1, shop-ab and shop-a.")
    repo.write({FILE: line("a", labels=["x"], dependencies=[edge("c")]) + waiter + line("c")})
    bd("comment", "a", "Kept")

    bd("rename", "a", "shop-new")

    assert bd.show("b")["notes"] == "shop-a.1, shop-ab and shop-new."
    assert (links_of(bd, "b"), links_of(bd, "new")) == (
        {"shop-new": "blocks"},
        {"shop-c": "blocks"},
    )
    assert [(it["issue_id"], it["text"]) for it in bd("comments", "new")] == [("shop-new", "Kept")]
    assert sorted(bd.ids("list")) == ["shop-b", "shop-c", "shop-new"]


def test_comments_in_local_time(typed, bd):
    stored = typed("comment a Words")["created_at"]

    assert stored in bd.run("comments", "a").out
    assert stored not in bd.run("comments", "--local-time", "a").out


def test_an_editor_changes_one_text_and_nothing_typed_is_lost(typed, bd, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("EDITOR", "echo Typed >>")
    assert typed("edit a --notes")[0]["notes"] == "Typed"
    assert not list(tmp_path.glob("bd-edit-*"))

    monkeypatch.setenv("EDITOR", "bd update a --notes Theirs -q; echo Mine >")
    refusal = bd.run("edit", "a", "--notes", status=1).err

    [kept] = tmp_path.glob("bd-edit-*")
    assert (kept.read_text(), bd.show("a")["notes"]) == ("Mine\n", "Theirs")
    assert str(kept) in refusal
