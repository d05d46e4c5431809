"""A target that was deleted, renamed or reset gets its landings back, or says what is lost."""

import pytest

from executor.errors import ExecutorError, UsageError
from executor.landing.follow_base import follow_base
from executor.operations.accept import preview
from executor.reports.report import report
from executor.reports.status import overview
from tests.stories.test_target import accept_here, files, follow, land, waiting
from tests.support.executing import command_line, endings, pause, while_paused
from tests.support.in_process import execute, open_context
from tests.support.repo import PATIENCE, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

DELETE = "branch -D vc/landed"


def collect_garbage(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def forget_backups(repo):
    """Earlier versions kept none."""
    for ref in our_refs(repo, "backups"):
        repo.git("update-ref", "-d", ref)


def our_refs(repo, kind):
    return repo.git("for-each-ref", "--format=%(refname)", f"refs/vc/{kind}").split()


def told_by_views(repo):
    project = open_context(repo)[0].project
    now, morning = overview(project), report(project)
    assert (morning["to_accept"], morning["target_damage"]) == (
        now["landings_waiting"],
        now["target_damage"],
    )
    return now["landings_waiting"], now["target_damage"]


@pytest.mark.parametrize(
    "damage", [DELETE, "branch -m vc/landed mine", "branch -f vc/landed vc/landed^"]
)
def test_the_very_same_landings_are_put_back(repo, damage):
    land(repo, One="echo 1 > price", Two="echo 2 > price")
    tip = repo.git("rev-parse", "vc/landed")
    repo.git(*damage.split())
    collect_garbage(repo)

    count, words = told_by_views(repo)
    shift, _ = open_context(repo)
    assert (count, len(preview(shift.project, shift.target))) == (2, 2)
    assert "vc/landed was deleted or reset" in words

    assert "Put back" in follow(repo)
    assert (repo.git("rev-parse", "vc/landed"), told_by_views(repo)) == (tip, (2, None))
    accept_here(repo)
    assert our_refs(repo, "backups") == our_refs(repo, "old-tips") == []


def test_the_backup_serves_when_the_ledger_is_gone_too(repo):
    land(repo, One="touch one")
    repo.sql("DELETE FROM runs")
    repo.git(*DELETE.split())

    assert "Put back 1 landing" in follow(repo)
    assert waiting(repo) == ["One"]


def test_a_running_executor_notices_a_reset_to_a_tip_that_it_has_seen(repo):
    land(repo, One="touch one")
    shift, _ = open_context(repo)
    follow_base(shift.project, shift.target)
    land(repo, Two="touch two")
    repo.git("branch", "-f", "vc/landed", "vc/landed^")

    follow_base(shift.project, shift.target)

    assert waiting(repo) == ["One", "Two"]


@pytest.mark.parametrize("how", ["--ff-only", "--squash"])
def test_deleting_the_target_after_merging_it_brings_nothing_back(repo, how):
    land(repo, One="echo 1 > price", Two="echo 2 > price")
    repo.git("merge", how, "vc/landed")
    repo.git("commit", "--allow-empty", "-qm", "The night's work")
    repo.commit({"price": "3\n"})
    repo.git(*DELETE.split())
    collect_garbage(repo)

    assert told_by_views(repo) == (0, None)
    assert follow(repo) == ""
    assert (waiting(repo), endings(repo)) == ([], [("landed", None)] * 2)
    assert told_by_views(repo) == (0, None)


def test_a_squash_with_edits_brings_back_only_what_it_left_out(repo):
    alike = "seq 10 20"
    edited, _ = land(repo, One=f"({alike}; seq 5) > one", Two=f"({alike}; echo two) > two")
    repo.git("merge", "--squash", "vc/landed^")
    repo.commit({"one": (repo.path / "one").read_text().replace("\n3\n", "\nthree\n")})
    repo.git(*DELETE.split())

    follow(repo)

    assert (waiting(repo), repo.show(edited)["status"]) == (["Two"], "closed")


@pytest.mark.parametrize("squash", [False, True])
def test_a_landing_that_was_reverted_on_the_deleted_target_stays_reverted(repo, squash):
    land(repo, One="echo 1 > one", Two="echo 2 > two")
    repo.git("switch", "-q", "vc/landed")
    repo.git("revert", "--no-edit", "HEAD^")
    repo.git("switch", "-q", "main")
    if squash:
        repo.git("merge", "--squash", "vc/landed")
        repo.git("commit", "-qm", "The night's work")
    repo.git(*DELETE.split())

    follow(repo)

    assert ({"one", "two"} & set(files(repo)), bool(waiting(repo))) == ({"two"}, not squash)


def test_an_earlier_versions_landing_that_was_squashed_long_ago_stays_closed(repo):
    [issue] = land(repo, One="touch one")
    repo.sql("UPDATE runs SET ended_at = 1")
    repo.git("merge", "--squash", "vc/landed")
    repo.git("commit", "-qm", "The night's work")
    repo.git(*DELETE.split())
    forget_backups(repo)
    collect_garbage(repo)

    assert told_by_views(repo) == (0, None)
    assert f"landed {issue}. They count as squashed" in follow(repo)
    assert (repo.show(issue)["status"], follow(repo)) == ("closed", "")


def test_work_that_git_has_collected_reopens_its_issue_uncharged(repo):
    kept, lost = land(repo, One="touch one", Two="touch two")
    repo.git("branch", "-f", "vc/landed", "vc/landed^")
    forget_backups(repo)
    collect_garbage(repo)

    count, words = told_by_views(repo)
    assert (count, f"reopens {lost}" in words) == (1, True)

    assert f"for {lost} is lost" in follow(repo)
    assert (repo.show(kept)["status"], repo.show(lost)["status"]) == ("closed", "open")
    assert endings(repo, lost) == [("interrupted", "superseded")]


def test_landings_that_a_person_folded_together_on_the_target_are_not_missed(repo):
    land(repo, One="echo 1 > price", Two="echo 2 > price")
    folded = repo.git("commit-tree", "-p", "main", "-m", "Both", "vc/landed^{tree}")
    repo.git("branch", "-f", "vc/landed", folded)

    assert (follow(repo), waiting(repo)) == ("", ["Both"])
    collect_garbage(repo)
    accept_here(repo)

    assert (endings(repo), told_by_views(repo)) == ([("landed", None)] * 2, (0, None))


def test_a_reset_target_that_is_checked_out_is_not_accepted_as_empty(repo):
    land(repo, One="touch one")
    repo.git("switch", "-qC", "vc/landed", "main")

    with pytest.raises(ExecutorError, match="Switch to another branch"):
        accept_here(repo)


def test_a_target_deleted_on_the_remote_is_put_back_by_a_clone_that_never_had_it(repo):
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", ".", remote)
    repo.git("remote", "add", "origin", remote)
    land(repo, settings={"remote": "origin"}, One="touch one")
    tip = repo.git("rev-parse", "origin/vc/landed")
    repo.git("push", "-q", "origin", ":vc/landed")
    forget_backups(repo)
    collect_garbage(repo)

    assert "Put back 1 landing" in follow(repo)
    assert repo.git("-C", remote, "rev-parse", "vc/landed") == tip


def test_collecting_garbage_takes_nothing_from_the_merge_queue(repo):
    for title in ("One", "Two", "Three"):
        repo.create(title)
    gate = f"ls *.txt || exit 0; {pause(repo)}"
    agent = 'touch "$VC_ISSUE_ID.txt"'
    executor = repo.start(*command_line(agent, "--drain", "--workers", "3", gate=gate))

    with while_paused(repo):
        wait_until(lambda: repo.sql("SELECT count(commit_id) FROM queue") == [(3,)], "the queue")
        collect_garbage(repo)

    assert executor.wait(PATIENCE) == 0
    assert (endings(repo), our_refs(repo, "queue")) == ([("landed", None)] * 3, [])


def test_collecting_garbage_in_the_middle_of_a_replay_costs_nothing(repo):
    land(repo, One="touch one", Two="touch two")
    repo.commit({"mine": ""})
    repo.git("config", "commit.gpgsign", "true")  # the signer runs between two replayed commits
    signer = repo.scratch / "signer"
    signer.write_text(
        f"#!/bin/sh\ngrep -q Two && mkdir {signer}.once && git prune --expire=now\n"
        "echo signature; printf '\\n[GNUPG:] SIG_CREATED ' >&2\n"
    )
    signer.chmod(0o755)
    repo.git("config", "gpg.program", signer)

    follow(repo)

    assert (repo.scratch / "signer.once").exists()
    assert waiting(repo) == ["One", "Two"]
    assert {"one", "two"} <= set(files(repo))


@pytest.mark.parametrize("branch", ["vc", "vc/landed/old"])
@pytest.mark.parametrize("remote", [None, "origin"])
def test_a_branch_in_the_targets_way_is_named_with_the_way_out(repo, branch, remote):
    repo.create("One")
    repo.git("clone", "-q", "--bare", ".", repo.scratch / "shop.git")
    repo.git("remote", "add", "origin", repo.scratch / "shop.git")
    repo.git("-C", repo.scratch / "shop.git" if remote else ".", "branch", branch)

    with pytest.raises(UsageError, match=f"beside the branch {branch}[ .].*--into"):
        execute(repo, remote=remote)


@pytest.mark.parametrize("ref", ["refs/vc/saved/r-gone", "refs/vc/old-tips/1"])
def test_a_ref_of_ours_whose_commit_was_pruned_is_removed(repo, ref):
    repo.create("One")
    repo.write({f".git/{ref}": "1" * 40 + "\n"})

    said = execute(repo)

    assert f"Removed {ref}" in said
    assert endings(repo) == [("landed", None)]
    repo.git("gc", "-q")
