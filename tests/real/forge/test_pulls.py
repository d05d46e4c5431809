"""Pull requests on a forge, from their opening to their merge. The agent is scripted."""

import pytest

from tests.support.executing import drain, endings, report
from tests.support.forge.bed import STRANGER
from tests.support.machines import violations
from tests.support.repo import wait_until

PR = 'land = "pr"'
NO_AGENT = "exit 1"


def branch_of(forge):
    [pull] = forge.pulls()
    return pull["number"], pull["head"]["ref"]


def test_a_persons_commit_survives_a_revision_and_git_needs_no_login(repo, forge):
    forge.connect(repo, PR, git_login=False)
    hook, seen = repo.path / ".git/hooks/pre-push", repo.scratch / "seen"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n(env; git config -l) >> {seen}\n")
    hook.chmod(0o755)
    number, bystander = forge.issue("Count"), forge.issue("Other", labels=())
    drain(repo, f"echo one > a.txt; {report(summary=f'Fixes #{bystander}, @walter')}")
    pull, branch = branch_of(forge)
    body = forge.pull(pull)["body"]
    assert f"\nCloses #{number}\n\n**Gates passed**\n\n    - true\n" in body
    assert "@walter" not in body

    theirs = forge.push(branch, {"b.txt": "mine\n"})
    forge.push("main", {"c.txt": "moved\n"})
    issue = repo.runs()[0]["issue"]
    repo.vc("revise", issue, "-m", "Add more")
    drain(repo, "cat b.txt c.txt >> a.txt")

    assert branch_of(forge) == (pull, branch)
    assert forge.git("rev-parse", f"{branch}^1", f"{branch}^2").split() == [theirs, forge.head()]
    assert forge.git("show", f"{branch}:a.txt") == "one\nmine\nmoved"
    assert "GIT_EXEC_PATH" in seen.read_text()
    assert forge.token not in seen.read_text()
    assert "authorization" not in seen.read_text().lower()

    merge = forge.merge(pull)
    repo.vc("sync")
    assert (repo.runs()[-1]["outcome"], repo.runs()[-1]["commit"]) == ("landed", merge)
    assert repo.show(issue)["status"] == "closed"
    assert [it["number"] for it in forge.issues("open")] == [bystander]


def revision_under_way(repo, forge):
    """Start a revision whose agent waits for a file, and return that with the executor."""
    forge.connect(repo, PR)
    issue, started, go = repo.create("Count"), repo.scratch / "started", repo.scratch / "go"
    drain(repo, "echo one > a.txt")
    repo.vc("revise", issue, "-m", "Add more")
    agent = f"echo >> {started}; until [ -e {go} ]; do sleep 0.1; done; echo two >> a.txt"
    executor = repo.start("vc", "execute", "--drain", "--gate", "true", "--agent-command", agent)
    wait_until(started.exists, "the agent")
    return issue, go, executor


def test_a_merge_that_keeps_the_commits_of_each_revision_is_no_violation(repo, github):
    github.connect(repo, PR)
    issue = repo.create("Count")
    drain(repo, "echo one > a.txt")
    repo.vc("revise", issue, "-m", "Add more")
    drain(repo, "echo two >> a.txt")

    github.merge(branch_of(github)[0], "merge")
    repo.vc("sync")

    assert github.git("log", "main").count("Vc-Run:") == 2
    assert violations(repo) == {}


def test_a_push_during_the_revision_is_combined_with_it_by_no_agent(repo, github):
    _, go, executor = revision_under_way(repo, github)
    _, branch = branch_of(github)
    theirs = github.push(branch, {"b.txt": "mine\n"})
    go.touch()

    assert executor.wait() == 0
    assert github.git("rev-parse", f"{branch}^") == theirs
    assert github.git("show", f"{branch}:a.txt", f"{branch}:b.txt") == "one\ntwo\nmine"
    assert (repo.scratch / "started").read_text() == "\n"
    assert [run["verified"] for run in repo.runs()] == [True] * 3


@pytest.mark.parametrize(("deed", "status"), [("merge", "closed"), ("close", "blocked")])
def test_the_end_of_a_pull_request_stops_its_revision(repo, github, deed, status):
    issue, _, executor = revision_under_way(repo, github)
    getattr(github, deed)(branch_of(github)[0])

    repo.vc("sync")

    assert executor.wait() == 0
    assert (repo.show(issue)["status"], len(github.pulls())) == (status, 1)
    assert endings(repo)[1:] == [("interrupted", "stopped")]


def test_a_new_database_adopts_the_pull_request_and_revises_it_from_the_branch(repo, github):
    github.connect(repo, PR)
    github.issue("Count")
    drain(repo, "echo one > a.txt")
    [run] = repo.runs()
    repo.lose_database()
    repo.issue_file.write_text("")
    for ref in repo.git("for-each-ref", "--format=%(refname)", "refs/vc/").split():
        repo.git("update-ref", "-d", ref)

    drain(repo, NO_AGENT)
    assert endings(repo) == [("held", "review")]
    repo.vc("revise", run["issue"], "-m", "Add more")
    drain(repo, "echo two >> a.txt")

    assert github.git("show", f"{branch_of(github)[1]}:a.txt") == "one\ntwo"


def test_the_cap_holds_back_new_work_but_no_revision(repo, github):
    github.connect(repo, PR, max_open=1)
    first, second = repo.create("First", "-p", "0"), repo.create("Second")
    assert "limit of 1 open pull request" in drain(repo).stdout

    repo.vc("revise", first, "-m", "Add more")
    repo.bd("update", first, "-p", "4")
    drain(repo, "echo more > more.txt")
    assert (len(repo.runs(first)), repo.runs(second)) == (2, [])

    github.merge(branch_of(github)[0])
    drain(repo)
    assert endings(repo, second) == [("held", "review")]


def test_held_work_is_approved_into_a_pull_request_from_a_fork(repo, forge):
    forge.connect(repo, PR, by=STRANGER)
    fork = forge.fork()
    repo.git("remote", "add", "mine", f"{forge.url}/{fork}.git")
    repo.git("config", "remote.pushDefault", "mine")
    issue = repo.create("Count")
    drain(repo, "echo one > a.txt", "--land", "review")

    run = repo.vc("approve", issue, "--gate", "true")

    [pull] = forge.pulls()
    assert (pull["html_url"], pull["head"]["repo"]["full_name"]) == (run["pull_request"], fork)
    assert forge.head(pull["head"]["ref"]) is None


def test_a_pull_request_that_is_merged_before_we_learn_its_number_has_landed(repo, github):
    github.connect(repo, PR)
    number = github.issue("Count")
    with github.proxy.failing("^POST .*/pulls", 503):
        drain(repo)
    unanswered = github.proxy.failing("^POST .*/pulls", carried_out=True, hangs=True)
    with unanswered as opened, repo.start("vc", "sync") as sync:
        assert opened.wait(120)
        sync.kill()
    [pull] = github.pulls()
    github.merge(pull["number"])

    repo.vc("sync")

    assert endings(repo) == [("landed", None)]
    assert "was merged" in github.comments(number)[0]["body"]


def test_work_whose_label_is_gone_opens_nothing_until_it_is_back(repo, github):
    github.connect(repo, PR)
    number = github.issue("Count")
    with github.proxy.failing("^POST .*/pulls", 503):
        drain(repo)

    github.unlabel(number)
    repo.vc("sync")
    assert github.pulls() == []

    github.label(number)
    repo.vc("sync")
    assert (len(github.pulls()), len(repo.runs())) == (1, 1)
