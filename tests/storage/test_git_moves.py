"""Everyday git loses no edit and reopens nothing."""

import pytest

from tests.support.checkouts import Checkout
from tests.support.lines import FILE, at, edge, line

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def her(bd, repo):
    repo.commit({FILE: line("a", priority=2, labels=["old"]) + line("b")})
    bd("list")
    return Checkout(bd, repo)


@pytest.fixture
def me(her):
    return her.clone("me")


def fields(checkout, *names):
    issue = checkout.show()
    return tuple(issue.get(name) for name in names)


def test_a_look_at_another_branch_keeps_the_edits_of_both(her, me):
    me.commit("update", "a", "--notes", "Mine", "--add-label", "new")
    her.commit("update", "a", "-p", "0", "--remove-label", "old")
    me.git("fetch", "-q")

    for place in ("origin/main", "main"):
        me.git("checkout", "-q", place)
        assert fields(me, "notes", "priority", "labels") == ("Mine", 0, ["new"])
    assert not me.comments()
    assert me.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "way", ["stash", f"checkout {FILE}", "reset --hard", "pull --rebase --autostash"]
)
def test_a_close_outlasts_making_room_for_a_pull(her, me, way):
    me.bd("close", "a")
    her.commit("update", "a", "--notes", "Hers")

    me.git(*way.split())
    me.git("pull", "-q")

    assert fields(me, "status", "notes", "comments") == ("closed", "Hers", None)


@pytest.mark.sqlite_only
def test_a_close_beats_a_later_claim_by_someone_who_did_not_know_of_it(her, me):
    me.commit("close", "a")
    her.commit("update", "a", "--claim")

    me.git("pull", "-q", "--no-rebase", "--no-edit")

    assert fields(me, "status") == ("closed",)
    assert "status: in_progress" in me.comments()


@pytest.mark.parametrize("committed", [True, False])
def test_an_edit_counts_though_its_clock_is_behind(her, me, committed):
    editor = her if committed else me
    editor.edit(dependencies=[edge("b")], updated_at=LONG_AGO)
    if committed:
        her.commit()
        me.git("pull", "-q")

    assert [issue["id"] for issue in me.bd("ready")] == ["shop-b"]


def test_a_colleague_sets_back_what_i_committed(her, me):
    me.commit("update", "a", "-p", "0", "--add-label", "new", "-s", "closed")
    her.git("pull", "-q", me.path, "main")
    her.commit("update", "a", "-p", "2", "--remove-label", "new", "-s", "open")
    me.bd("update", "a", "--notes", "Mine")

    me.git("stash")
    me.git("pull", "-q")

    assert fields(me, "priority", "labels", "status", "notes") == (2, ["old"], "open", "Mine")


@pytest.mark.sqlite_only
def test_a_rebase_does_not_bring_back_what_i_have_replaced(her, me):
    me.commit("update", "a", "-p", "0", "--notes", "Draft", "--add-label", "new")
    me.bd("update", "a", "-p", "2", "--notes", "Final", "--remove-label", "new")
    her.commit("update", "a", "--design", "Hers")

    me.git("stash")
    me.git("pull", "-q", "--rebase")

    assert fields(me, "priority", "notes", "labels", "design") == (2, "Final", ["old"], "Hers")
    assert not me.comments()


def test_a_rebase_onto_a_line_that_i_have_seen_keeps_my_later_value(her, me):
    me.commit("update", "a", "-p", "0")
    me.bd("update", "a", "-p", "2")
    her.commit("update", "a", "--design", "Hers")
    me.git("stash")
    me.git("fetch", "-q")
    me.git("checkout", "-q", "origin/main")
    me.show()

    me.git("rebase", "-q", "origin/main", "main")

    assert "priority: 2" in me.comments()


@pytest.mark.parametrize("edited_since", [False, True])
def test_a_revert_is_taken_once_keeps_what_it_undoes_and_reopens_nothing(her, edited_since):
    her.commit("update", "a", "--notes", "Analysis", "-s", "closed")
    reverted = her.git("rev-parse", "HEAD")
    if edited_since:
        her.commit("update", "a", "--design", "Later")

    her.git("revert", "--no-edit", reverted)

    assert fields(her, "status", "notes") == ("closed", None)
    assert "notes: Analysis" in her.comments()
    her.bd("update", "a", "--notes", "Analysis")
    her.git("checkout", FILE)
    her.git("commit", "-q", "--amend", "-m", "Revert it")
    assert fields(her, "status", "notes") == ("closed", "Analysis")


@pytest.mark.parametrize("way", ["checkout HEAD~", "reset --hard HEAD~", f"checkout HEAD~ {FILE}"])
def test_going_back_to_a_past_that_this_clone_never_saw_changes_nothing(her, way):
    her.commit("update", "a", "--notes", "Hers", "-s", "closed", "--remove-label", "old")
    late = her.clone("late")
    before = late.show()

    late.git(*way.split())

    assert late.show() == before


@pytest.mark.sqlite_only
def test_a_merge_that_took_one_side_whole_loses_nothing_of_the_other(her, me):
    me.commit("update", "a", "--notes", "Mine")
    her.commit("update", "a", "--design", "Hers")
    her.git("pull", "-q", "--no-rebase", "--no-edit", "--strategy=ours", me.path, "main")

    me.git("pull", "-q")

    assert fields(me, "notes", "design") == ("Mine", "Hers")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("loss", ["pruned", "shallow", "never noted"])
def test_without_the_last_head_both_edits_are_kept(her, loss):
    me = her.clone("me", *(["--depth=1"] if loss == "shallow" else []))
    if loss == "pruned":
        me.commit("close", "b")
        me.edit("b", notes="Looked at")
        me.bd("list")
    me.bd("update", "a", "--notes", "Mine")
    her.commit("update", "a", "--design", "Hers")
    if loss == "never noted":  # as in a database that an earlier version wrote
        with me.session().writing(export=False) as db:
            db.run("DELETE FROM past_lines")
            assert db.run("DELETE FROM facts WHERE name = 'heads_seen'")

    me.git("fetch", "-q", *(["--depth=1"] if loss == "shallow" else []))
    me.git("reset", "-q", "--hard", "origin/main")
    me.git("reflog", "expire", "--expire=now", "--all")
    me.git("gc", "-q", "--prune=now")

    assert fields(me, "notes", "design", "comments") == ("Mine", "Hers", None)


def test_a_value_can_be_set_back_by_hand(her):
    her.bd("update", "a", "-p", "0", "-s", "closed")
    her.edit(priority=2, status="open", labels=[])
    assert fields(her, "priority", "status", "labels") == (2, "open", [])

    her.commit()
    for priority in (1, 3, 1):
        her.edit(priority=priority)
        assert fields(her, "priority") == (priority,)


def test_an_edit_by_hand_of_a_stale_file_undoes_nothing(her):
    her.bd("close", "a")
    her.git("stash")

    her.edit(notes="By hand")

    assert fields(her, "status", "notes", "comments") == ("closed", "By hand", None)


@pytest.mark.sqlite_only
def test_a_deletion_and_a_comment_outlast_a_pull(her, me):
    me.bd("comments", "add", "a", "Mine")
    me.bd("delete", "b", "--force")
    her.bd("update", "a", "--notes", "Hers")
    her.commit("update", "b", "--notes", "Hers")

    me.git("reset", "-q", "--hard")
    me.git("pull", "-q")

    assert ([it["id"] for it in me.bd("list")], me.comments()) == (["shop-a"], "Mine")


def test_without_history_an_older_line_keeps_its_values_in_a_comment(bd, repo):
    repo.git("checkout", "-q", "--orphan", "unborn")
    for version in (line("a", 5, notes="Newer"), line("a", updated_at=at(2), notes="Older")):
        repo.issue_file.write_text(version)
        bd("list")

    assert bd.show("a")["notes"] == "Newer"
    assert "notes: Older" in Checkout(bd, repo).comments()


def test_an_unchanged_file_starts_no_git(her, monkeypatch):
    her.commit("close", "a")
    monkeypatch.delattr("storage.git.Git.attempt")

    assert fields(her, "status") == ("closed",)


@pytest.mark.parametrize("command", ["list", "import huge", f"import {FILE}"])
def test_an_oversize_file_is_refused_unread(bd, repo, command):
    with (repo.path / ("huge" if "huge" in command else FILE)).open("wb") as file:
        file.truncate(2**36)

    assert "limit of 512 MiB" in bd.run(*command.split(), status=1).err


@pytest.mark.sqlite_only
def test_a_reopen_that_is_committed_with_a_revert_counts(her, me):
    her.commit("close", "a")
    me.git("pull", "-q")
    me.show()
    her.bd("reopen", "a")
    her.git("commit", "-qam", 'Revert "Fix a"')

    me.git("pull", "-q")

    assert fields(me, "status", "comments") == ("open", None)


@pytest.mark.sqlite_only
def test_another_branchs_file_brings_only_that_branchs_edits(her, me):
    me.commit("update", "a", "--notes", "Mine")
    her.commit("update", "a", "--design", "Hers")
    me.git("fetch", "-q")

    me.git("checkout", "origin/main", FILE)

    assert fields(me, "notes", "design", "comments") == ("Mine", "Hers", None)


@pytest.mark.sqlite_only
def test_a_partial_clone_that_is_offline_does_without_the_history(her, caplog):
    her.git("config", "uploadpack.allowFilter", "true")
    me = her.clone("me", "--filter=blob:none")
    me.bd("update", "a", "--notes", "Mine")
    for design in ("Draft", "Hers"):
        her.commit("update", "a", "--design", design)
    me.git("stash")
    me.git("pull", "-q")
    me.git("remote", "set-url", "origin", me.path / "gone")

    assert fields(me, "notes", "design") == ("Mine", "Hers")
    assert "without its history" in caplog.text
