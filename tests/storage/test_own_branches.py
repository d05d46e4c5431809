"""Git brings back, or drops, an edit without anybody having asked for that."""

import pytest

from tests.support.checkouts import Checkout
from tests.support.lines import FILE, line


@pytest.fixture
def her(bd, repo):
    repo.commit({FILE: line("a") + line("b")})
    bd("list")
    return Checkout(bd, repo)


def take_back_on_main_what_a_branch_did(her):
    her.git("switch", "-qc", "feature")
    her.bd("dep", "add", "a", "b", "--type", "related")
    her.commit("update", "a", "-s", "closed", "--add-label", "held", "--assignee", "ann")
    her.git("switch", "-q", "main")
    her.bd("dep", "remove", "a", "b")
    her.bd("update", "a", "-s", "open", "--remove-label", "held", "--assignee", "")
    her.commit("update", "a", "--notes", "Still fails")


def test_merging_my_own_branch_brings_back_nothing_that_i_took_back(her):
    take_back_on_main_what_a_branch_did(her)

    her.git("merge", "-q", "--no-edit", "feature")

    issue = her.show()
    assert (issue["status"], issue["notes"]) == ("open", "Still fails")
    assert not any(map(issue.get, ("labels", "dependencies", "assignee", "comments")))


@pytest.mark.sqlite_only
def test_a_comment_names_the_label_link_and_value_that_a_copied_commit_brings_back(her):
    take_back_on_main_what_a_branch_did(her)

    her.git("cherry-pick", "feature")

    assert her.comments().splitlines()[1:] == [
        "status: open",
        "assignee: (empty)",
        "no label: held",
        "no dependency: shop-b (related)",
    ]


def test_sync_after_a_reset_onto_her_commit_keeps_her_edit(her):
    me = her.clone("me")
    her.commit("update", "a", "--design", "Hers")
    me.commit("update", "a", "--notes", "Mine")
    me.git("fetch", "-q")
    me.git("reset", "-q", "--soft", "origin/main")

    me.bd("sync")

    assert (me.in_file().get("design"), me.in_file()["notes"]) == ("Hers", "Mine")
    assert not me.comments()
    assert me.git("status", "--porcelain") == ""


def test_sync_is_not_taken_for_an_edit_from_outside(her):
    her.bd("close", "a")
    before = her.session().last_outside_edit()

    her.bd("sync")

    assert her.session().last_outside_edit() == before
