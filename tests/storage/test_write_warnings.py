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
