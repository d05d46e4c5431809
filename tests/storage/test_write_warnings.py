"""A link or label that is meant to stop work does so, and no text is lost, unless `bd` says so."""

import pytest

from tests.support.lines import FILE, edge, line


@pytest.fixture(autouse=True)
def _two_issues(bd):
    bd.create("a")
    bd.create("b")


def test_aliases_and_other_spellings_of_a_link_type_mean_what_they_say(bd):
    for number, kind in enumerate(["blocked-by", "Depends_On", "BLOCKEDBY", "requires", "after"]):
        bd.create(f"new{number}", "--deps", f"{kind}:a")
    assert bd("dep", "add", "b", "a", "--type", "Blocked By")["type"] == "blocks"
    bd.create("child", "--deps", "parent_child:b")
    bd.create("first", "--deps", "BLOCKS:a")

    assert bd.ids("ready") == ["shop-first"]
    assert bd.ids("dep", "list", "b", "--type", "blocked-by") == ["shop-a"]


@pytest.mark.parametrize("kind", ["blokcs", "block", "blocking", "depend-on"])
def test_a_near_miss_of_a_link_type_that_orders_work_is_refused(bd, kind):
    assert "Did you mean blocks?" in bd.run("dep", "add", "b", "a", "-t", kind, status=1).err
    assert "Did you mean blocks?" in bd.run("create", "c", "--deps", f"{kind}:a", status=1).err

    assert sorted(bd.ids("ready")) == ["shop-a", "shop-b"]


def test_a_link_that_holds_nothing_up_says_so(bd):
    for link in ["mentions:a", "waits-for:a", "external:other:x"]:
        assert "does not wait for" in bd.run("create", "c", "--deps", link, "--json").err
    assert "shop-b does not wait for shop-a" in bd.run("dep", "add", "b", "a", "-t", "until").err
    assert bd.run("create", "c", "--deps", "discovered_from:a,b").err == ""


def test_adding_a_link_again_corrects_a_stored_misspelling(bd, repo):
    with (repo.path / FILE).open("a") as file:
        file.write(line("old", dependencies=[edge("a", "blocked-by")]))

    bd("dep", "add", "old", "a")

    assert bd.ids("blocked") == ["shop-old"]


def test_closing_a_parent_says_that_its_children_go_on(bd):
    bd("dep", "add", "b", "a", "--type", "parent-child")
    assert "does not stop its open children" in bd.run("close", "a", "--force").err
    bd("reopen", "a")
    assert bd.run("close", "b", "a").err == ""


def test_a_label_that_only_looks_like_a_hold_says_so(bd):
    assert "'no-auto-claim' does" in bd.run("label", "add", "a", "no-auto-clam").err
    assert "'needs-human' does" in bd.run("update", "a", "--add-label", "need-human").err
    assert "'On-Hold' does not hold it back" in bd.run("create", "c", "-l", "On-Hold").err
    assert bd.run("label", "add", "a", "No_Auto_Claim,human,auto-claim,backend").err == ""


@pytest.mark.parametrize(
    "flag", ["--title", "--description", "--design", "--acceptance", "--notes"]
)
def test_overwritten_text_is_quoted(bd, flag):
    bd.run("update", "a", flag, "a first\nthought")

    assert bd.run("update", "a", flag, "a first\nthought, and more").err == ""
    assert "a first\nthought, and more" in bd.run("update", "a", flag, "Other", "--json").err


def test_a_lost_close_reason_or_memory_is_quoted(bd):
    bd("close", "a", "--reason", "Not wanted")
    bd("remember", "Use tabs", "--key", "style")

    assert "Not wanted" in bd.run("close", "a", "--reason", "Done").err
    assert "Done" in bd.run("reopen", "a").err
    assert "Use tabs" in bd.run("remember", "Use spaces", "--key", "style").err


@pytest.mark.parametrize(
    ("story", "warning"),
    [
        ("defer a --until 2999-01-01; update a -s open", "deferred until 2999-01-01 00:00. Use"),
        ("dep add a b; update a -s open", "shop-a is not ready: it is waiting for shop-b"),
        ("defer b --until +1d; update a --parent b; reopen a", "under shop-b, which is deferred"),
        ("tag a human; defer a; undefer a", "ready, but vc skips it: it is labelled human"),
        ("update a --claim; update a -s open", "still assigned to Tester"),
        ("dep add a b; update a -s blocked; dep rm a b", "`bd update shop-a --status open`"),
        ("update a -s blocked --add-label human; label remove a human", "it is blocked"),
        ("dep add a b; update a --defer +1d; update a --defer=", "waiting for shop-b"),
        ("dep add a b; update a -s blocked; close b", "its status is still blocked"),
        ("dep add a b; update a --claim", "still waits for shop-b"),
        ("update a --parent b; defer b", "`bd ready` lists them"),
        ("defer a --until yesterday", "is not held back"),
        ("close b; dep add a b", "a closed issue holds nothing up"),
        ("tag a Human; label remove a human", "has no label 'human'"),
        ("update a --remove-label x", "has no label 'x'"),
    ],
)
def test_a_change_that_does_not_do_what_it_seems_to_says_so(bd, story, warning):
    *_, last = [bd.run(*command.split()) for command in story.split(";")]

    assert warning in last.err


def test_a_change_that_frees_an_issue_warns_of_nothing(bd):
    story = "defer a; undefer a; dep add a b; dep rm a b; tag a human; label remove a human"
    for command in f"{story}; dep add a b; close b; update a -s open; close a; reopen a".split(";"):
        assert bd.run(*command.split()).err == "", command
