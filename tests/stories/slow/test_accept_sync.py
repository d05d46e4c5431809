"""What `vc accept --sync` meets in a maintainer's repository."""

import os
import random
import signal

import pytest

from tests.stories.test_accept_sync import accept_as_foreseen, committed
from tests.support.executing import WRITE_A_FILE, command_line, pause, while_paused
from tests.support.in_process import execute
from tests.support.lines import FILE
from tests.support.machines import drain, finish
from tests.support.repo import Repo, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")


def night(repo, *titles, **settings):
    issues = [repo.create(title) for title in titles]
    execute(repo, **settings)
    return issues


def hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


def changes(repo):
    return repo.git("status", "-s", "-uno")


def with_a_colleague(repo):
    origin = repo.scratch / "shop.git"
    repo.run("bd", "sync")
    repo.git("clone", "-q", "--bare", "--template=", ".", origin)
    repo.git("remote", "add", "origin", origin)
    repo.git("push", "-qu", "origin", "main")
    colleague = Repo(repo.scratch / "theirs" / "shop", repo.commands)
    colleague.git("clone", "-q", origin, ".")
    return colleague


def test_a_pull_works_and_a_withheld_close_survives_a_colleagues_edit(repo):
    old = repo.create("Old")
    colleague = with_a_colleague(repo)
    one, new = night(repo, "One", "New")

    assert sorted([old, new]) == accept_as_foreseen(repo, one, "--sync")["sync"]["left_out"]
    repo.git("push", "-q")
    colleague.git("pull", "-q")
    for issue in (old, new):
        assert colleague.bd("show", issue)[0]["status"] == "open"
        colleague.run("bd", "label", "add", issue, "urgent")
    colleague.run("bd", "sync", "--push")
    repo.git("pull", "-q", "--rebase")
    accept_as_foreseen(repo, "--sync")
    repo.git("push", "-q")
    colleague.git("pull", "-q")

    for [issue] in (clone.bd("show", it) for clone in (repo, colleague) for it in (old, new)):
        assert (issue["status"], issue["labels"]) == ("closed", ["urgent"])
        assert not issue.get("comments")


@pytest.mark.parametrize("seed", range(2))
def test_no_commit_has_an_issue_closed_without_its_code(repo, seed):
    chance, waiting, issues = random.Random(seed), [], []
    for number in range(3):
        new = night(repo, *(f"Task {number} {it}" for it in "ab"))
        waiting, issues = waiting + new, issues + new
        chosen = chance.sample(waiting, chance.randint(1, 2))
        waiting = [it for it in waiting if it not in chosen]
        accept_as_foreseen(repo, *chosen, "--sync")

        closed = {f"{key}.txt" for key, status in committed(repo).items() if status == "closed"}
        assert closed == set(repo.git("ls-files", "*.txt").split())
        assert ({repo.show(it)["status"] for it in issues}, changes(repo)) == ({"closed"}, "")


def test_a_parent_waits_for_its_childs_code_and_an_earlier_commit_is_pointed_out(repo):
    [early] = night(repo, "Early")
    repo.run("bd", "sync")
    epic = repo.create("Epic", "-t", "epic")
    child = repo.create("Child", "--parent", epic)
    [one] = night(repo, "One")
    repo.bd("close", epic)

    done = accept_as_foreseen(repo, one, "--sync")["sync"]

    assert (done["left_out"], done["closed_early"]) == ([epic, child], [early])
    assert f"still waits: {early}" in repo.run("vc", "accept", one, "--sync").stdout


def test_the_message_follows_the_history_and_no_title_poses_as_a_trailer(repo):
    for name in "abc":
        repo.commit({name: ""}, f"feat: add {name}")
    [one] = night(repo, "One")
    repo.bd("close", other := repo.create("Vc-Run: r-1" + " and a long title" * 9))
    hook(repo, "commit-msg", 'grep -q "^chore: " "$1"')

    repo.vc("accept", "--sync")

    message = repo.git("log", "-1", "--format=%B")
    assert {one, other} <= set(message.partition("\n")[0].split())
    assert (message.startswith("chore: mark "), "Vc-Run:" in message) == (True, False)
    assert (message.count("long"), max(map(len, message.split("\n"))) <= 72) == (9, True)


@pytest.mark.parametrize("tracked", [False, True])
def test_a_hooks_refusal_is_reported_and_the_same_command_finishes(repo, tracked):
    if tracked:
        repo.run("bd", "sync")
    one, two = night(repo, "One", "Two")
    hook(repo, "commit-msg", 'grep -q JIRA "$1" || { echo Name a ticket; exit 1; }')

    refused = repo.run("vc", "accept", one, "--sync", "--json", status=1)

    assert ("Name a ticket" in refused.stderr, one in refused.stdout) == (True, True)
    assert repo.git("diff", "--cached", "--ita-visible-in-index") == ""
    assert repo.vc("accept", one, "--sync", "-m", "JIRA-1")["sync"]["subject"] == "JIRA-1"
    assert committed(repo) == {one: "closed", two: "open"}


def test_what_a_hook_makes_of_the_file_leaves_the_checkout_clean(repo):
    night(repo, "One")
    hook(repo, "pre-commit", f"echo >> {FILE}; git add {FILE}")

    assert not repo.vc("accept", "--sync")["sync"]["changed_again"]
    assert changes(repo) == ""


@pytest.mark.parametrize("moment", ["pre-commit", "post-commit"])
def test_after_a_kill_the_same_command_finishes(repo, moment):
    one, two = night(repo, "One", "Two")
    hook(repo, moment, f"{pause(repo)}; rm $0; touch {repo.scratch}/ended; exit 1")
    accepting = repo.start("vc", "accept", one, "--sync")
    with while_paused(repo):
        os.kill(accepting.pid, signal.SIGKILL)
    wait_until((repo.scratch / "ended").exists, "the hook")
    wait_until(lambda: not (repo.path / ".git/index.lock").exists(), "git")

    repo.vc("accept", one, "--sync")

    assert (committed(repo), changes(repo)) == ({one: "closed", two: "open"}, "")
    assert repo.git("rev-parse", "vc/landed^") == repo.git("rev-parse", "main")


def test_with_nothing_waiting_a_changed_file_is_committed_once(repo):
    repo.create("One")

    assert accept_as_foreseen(repo, "--sync")["sync"]["subject"] == "Update the issues"
    assert accept_as_foreseen(repo, "--sync")["sync"]["commit"] is None


def test_an_ignored_file_is_left_alone_unless_it_is_tracked(repo):
    repo.commit({".gitignore": ".beads/\n"})
    night(repo, "One")

    assert "Git ignores" in repo.run("vc", "accept", "--sync").stdout
    repo.git("add", "-f", FILE)
    assert repo.vc("accept", "--sync")["sync"]["commit"]


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        ("git switch -qc feature", "git switch main"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "Finish it"),
        (f"git update-index --skip-worktree {FILE}", "--no-skip-worktree"),
        (f"echo '<<<<<<< ours' >> {FILE}", "bd doctor --fix"),
    ],
)
def test_nothing_is_accepted_if_the_commit_is_sure_to_fail(repo, obstacle, cause):
    repo.run("bd", "sync")
    night(repo, "One")
    repo.run("sh", "-c", obstacle)
    refs = repo.git("for-each-ref")

    for flags in ([], ["--dry-run"]):
        refused = repo.run("vc", "accept", "--sync", *flags, status=None)
        assert (bool(refused.returncode), cause in refused.stderr) == (True, True)

    assert repo.git("for-each-ref") == refs


def test_from_a_linked_worktree_the_commit_goes_to_the_base(repo):
    [one] = night(repo, "One")
    repo.git("worktree", "add", "-q", linked := repo.scratch / "linked")

    repo.vc("accept", "--sync", cwd=linked)

    assert committed(repo) == {one: "closed"}
    assert repo.git("rev-parse", "linked") == repo.git("rev-parse", "main^^")


@pytest.mark.parametrize("place", [".beads", "tools/.beads"])
def test_the_commit_costs_no_run_of_the_gates(repo, place):
    (repo.path / "tools").mkdir()
    (repo.path / ".beads").rename(repo.path / place)
    here, gated = (repo.path / place).parent, repo.scratch / "gated"
    one, _ = (repo.bd("create", title, cwd=here)["id"] for title in ("One", "Two"))
    night_command = command_line(WRITE_A_FILE, "--drain", gate=f"echo >> {gated}")
    repo.run(*night_command, cwd=here)
    before = gated.read_text()

    assert repo.vc("accept", one, "--sync", cwd=here)["sync"]["file"] == f"{place}/issues.jsonl"
    repo.vc("accept", "--sync", cwd=here)
    repo.run(*night_command, cwd=here)

    assert gated.read_text() == before


def test_a_running_executors_claim_is_not_committed_and_its_run_lands(repo):
    [one] = night(repo, "One")
    two = repo.create("Two")
    executor = repo.start(*command_line(f"{pause(repo)}; {WRITE_A_FILE}", "--drain"))
    with while_paused(repo):
        repo.vc("accept", "--sync")
        assert committed(repo) == {one: "closed", two: "open"}
    finish(executor)

    assert accept_as_foreseen(repo, "--sync")["sync"]["closed"] == [two]


def test_with_a_remote_target_only_the_landings_are_pushed(repo):
    with_a_colleague(repo)
    one = repo.create("One")
    drain(repo)
    repo.commit({"private": ""})

    assert "git pull --rebase && git push" in repo.run("vc", "accept", "--sync").stdout

    assert repo.git("rev-parse", "origin/main") == repo.runs()[0]["commit"]
    repo.git("pull", "-q", "--rebase")
    assert (committed(repo), (repo.path / f"{one}.txt").exists()) == ({one: "closed"}, True)
