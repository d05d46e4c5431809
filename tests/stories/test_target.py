"""The target is the base plus what has not been accepted."""

import json

import pytest

from executor.errors import ExecutorError
from executor.landing import remote
from executor.landing.follow_base import follow_base
from executor.operations.accept import accept
from tests.support.executing import (
    WRITE_A_FILE,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    while_paused,
)
from tests.support.in_process import execute, open_context
from tests.support.repo import PATIENCE

pytestmark = pytest.mark.usefixtures("users_shell")


def land(repo, gate="true", settings=None, **scripts):
    """One landing for each script, in order. Returns their issues."""
    issues = [repo.create(title) for title in scripts]
    execute(repo, by_run(**scripts), gate, **settings or {})
    return issues


def follow(repo, **settings):
    shift, told = open_context(repo, **settings)
    follow_base(shift.project, shift.target)
    shift.project.session.flush()
    return "\n".join(told)


def accept_here(repo, gate="true", **settings):
    shift, _ = open_context(repo, gate=gate, **settings)
    return accept(shift.project, shift.target)


def waiting(repo, base="main"):
    """The titles of the landings, having checked that they stand in a line on the base."""
    repo.git("merge-base", "--is-ancestor", base, "vc/landed")
    assert repo.git("rev-list", "--merges", f"{base}..vc/landed") == ""
    subjects = repo.git("log", "--reverse", "--format=%s", f"{base}..vc/landed")
    return [subject.split()[0] for subject in subjects.splitlines()]


def files(repo, ref="vc/landed"):
    return repo.git("ls-tree", "-r", "--name-only", ref).split()


def test_landings_follow_a_commit_an_amend_and_a_reset(repo):
    land(repo, One="touch one", Two="touch two")
    old_tip = repo.git("rev-parse", "vc/landed")

    repo.commit({"secret": "oops", "mine": "fine"})
    assert "Replayed 2 landings" in follow(repo)
    assert files(repo) == ["README.md", "mine", "one", "secret", "two"]
    assert repo.git("for-each-ref", "--format=%(objectname)", "refs/vc/old-tips") == old_tip

    repo.git("rm", "-q", "secret")
    repo.git("commit", "-q", "--amend", "--no-edit")
    follow(repo)
    assert repo.git("log", "vc/landed", "--", "secret") == ""

    repo.git("reset", "-q", "--hard", "HEAD^")
    follow(repo)
    assert (waiting(repo), files(repo)) == (["One", "Two"], ["README.md", "one", "two"])
    commits = repo.git("rev-list", "--reverse", "main..vc/landed").split()
    assert [run["commit"] for run in repo.runs()] == commits


@pytest.mark.parametrize("message", ["--no-edit", "-mThe night's work"], ids=["trailers", "none"])
def test_a_squash_accepts_landings_that_rewrite_each_other_even_if_reverted_since(repo, message):
    issues = land(repo, One="echo 1 > price", Two="echo 2 > price", Three="touch three")
    repo.git("merge", "--squash", "vc/landed^")
    repo.git("commit", "-q", message)
    repo.git("revert", "--no-edit", "HEAD")

    follow(repo)

    assert (waiting(repo), files(repo)) == (["Three"], ["README.md", "three"])
    assert {repo.show(issue)["status"] for issue in issues} == {"closed"}


def test_a_cherry_pick_accepts_one_landing_and_a_revert_after_accepting_holds(repo):
    land(repo, One="touch one", Two="touch two", Three="touch three")
    repo.git("cherry-pick", "vc/landed^")
    follow(repo)
    assert waiting(repo) == ["One", "Three"]

    assert len(accept_here(repo)) == 2
    repo.git("revert", "--no-edit", "HEAD")
    follow(repo)

    assert (waiting(repo), files(repo)) == ([], ["README.md", "one", "two"])


def test_a_landing_that_no_longer_applies_is_saved_and_its_issue_reopened(repo):
    clashing, other = land(repo, One="echo theirs > README.md", Two="touch two")
    repo.commit({"README.md": "mine\n"})

    assert "no longer applies to main (conflict in README.md)" in follow(repo)

    assert waiting(repo) == ["Two"]
    [run] = repo.runs(clashing)
    assert (run["outcome"], run["cause"], run["commit"]) == ("failed", "conflict", None)
    assert repo.git("show", f"{run['saved_ref']}:README.md") == "theirs"
    assert (repo.show(clashing)["status"], repo.show(other)["status"]) == ("open", "closed")
    assert run["saved_ref"] in json.dumps(repo.show(clashing))


def test_a_commit_of_the_tracker_alone_needs_no_new_proof(repo):
    land(repo, One="touch one")
    repo.git("add", ".beads")
    repo.git("commit", "-qm", "Update the issues")

    accept_here(repo, gate="false")

    assert {"one", ".beads/issues.jsonl"} <= set(files(repo, "main"))


def test_when_the_base_moves_during_a_run_the_change_is_replayed_and_gated_again(repo):
    user = f"cd {repo.path}; touch mine; git add mine; git commit -qm Mine"
    repo.write({"vc.toml": 'confine = "none"\n'})  # the agent plays the user too

    land(repo, f"git rev-parse HEAD >> {repo.scratch}/gated", One=f"touch one; {user}")

    assert (waiting(repo), files(repo)) == (["One"], ["README.md", "mine", "one"])
    assert (repo.scratch / "gated").read_text().split()[-1] == repo.git("rev-parse", "vc/landed")


def test_a_conflict_with_a_base_that_moved_during_the_run_goes_to_the_agent(repo):
    agent = f"""
        if [ $VC_PHASE = repair ]; then cp README.md {repo.scratch}; echo both > README.md; exit; fi
        echo theirs > README.md; cd {repo.path}; echo mine > README.md; git commit -qam Mine"""
    repo.write({"vc.toml": 'confine = "none"\n'})  # the agent plays the user too

    land(repo, One=agent)

    assert endings(repo) == [("landed", None)]
    assert "mine\n=======\ntheirs\n" in (repo.scratch / "README.md").read_text()
    assert (waiting(repo), repo.git("show", "vc/landed:README.md")) == (["One"], "both")


def test_while_the_target_is_checked_out_landing_waits_and_says_why(repo):
    issue = repo.create("One")
    agent = f"touch one; git -C {repo.path} switch -q vc/landed"
    executor = repo.start(*command_line(agent, "--drain", "--confine", "none"))

    said = next(line for line in executor.stdout if "Landing waits" in line)

    assert f"vc/landed is checked out in {repo.path}" in said
    assert (waiting(repo), repo.show(issue)["status"]) == ([], "in_progress")
    repo.git("switch", "-q", "main")
    assert executor.wait(PATIENCE) == 0
    assert waiting(repo) == ["One"]


def test_work_on_an_issue_that_a_person_closes_meanwhile_does_not_land(repo):
    issue = repo.create("One")
    executor = repo.start(*command_line(f"touch one; {pause(repo)}", "--drain"))

    with while_paused(repo):
        repo.bd("close", issue, "--reason", "Not wanted")

    assert executor.wait(PATIENCE) == 0
    assert (endings(repo), waiting(repo)) == ([("interrupted", "superseded")], [])
    assert repo.show(issue)["close_reason"] == "Not wanted"


def test_a_target_that_is_being_rebased_is_not_rebuilt(repo):
    land(repo, One="touch one")
    repo.commit({"mine": ""})
    tip = repo.git("rev-parse", "vc/landed")
    repo.git("rebase", "--exec", "false", "main", "vc/landed", status=1)

    follow(repo)

    assert repo.git("rev-parse", "vc/landed") == tip


def test_a_target_that_cannot_be_moved_closes_nothing_and_loses_nothing(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.retry.LOCKED_REF_SECONDS", 0)
    monkeypatch.setattr(
        "executor.maintenance.recovery.clear_stale_locks", lambda *_, **__: []
    )  # it is in use
    issue, lock = repo.create("One"), repo.path / ".git/refs/heads/vc/landed.lock"

    with pytest.raises(ExecutorError, match=r"landed\.lock"):
        execute(repo, f"touch one {lock}", confine="none")

    assert endings(repo) == [("interrupted", "environment")]
    assert (repo.show(issue)["status"], waiting(repo)) == ("open", [])
    lock.unlink()
    execute(repo, "true")
    assert (repo.show(issue)["status"], files(repo)) == ("closed", ["README.md", "one"])


def test_a_remote_base_is_fetched_now_and_then_and_a_failed_fetch_is_a_notice(repo, monkeypatch):
    origin = repo.scratch / "origin"
    repo.git("clone", "-q", repo.path, origin)
    repo.git("remote", "add", "-f", "origin", origin)

    def push(subject):
        repo.git("commit", "--allow-empty", "-qm", subject, cwd=origin)
        return repo.git("rev-parse", "HEAD", cwd=origin)

    first = push("First")
    land(repo, settings={"base": "origin/main"}, One="touch one")
    assert repo.git("rev-parse", "vc/landed^") == first

    shift, _ = open_context(repo, base="origin/main")
    follow_base(shift.project, shift.target)
    second = push("Second")
    follow_base(shift.project, shift.target)
    assert repo.git("rev-parse", "vc/landed^") == first
    shift.target.remote.due_at = 0
    follow_base(shift.project, shift.target)
    assert repo.git("rev-parse", "vc/landed^") == second

    monkeypatch.setattr(remote, "SECONDS_BETWEEN_FETCHES", 0)
    origin.rename(repo.scratch / "away")
    repo.create("Two")
    assert execute(repo, base="origin/main").count("Could not fetch origin/main") == 1
    assert waiting(repo, "origin/main") == ["One", "Two"]
    with pytest.raises(ExecutorError, match="git push origin vc/landed:main"):
        accept_here(repo, base="origin/main")


def test_a_fetch_that_hangs_is_cut_short(repo, monkeypatch):
    monkeypatch.setattr(remote, "LONGEST_FETCH", 0.2)
    repo.git("remote", "add", "-f", "origin", repo.path)
    repo.git("config", "remote.origin.uploadpack", "sleep 300; :")

    assert "It ran over" in follow(repo, base="origin/main")


def test_accepting_keeps_unrelated_changes(repo):
    [issue] = land(repo, One="touch one")
    repo.write({"README.md": "edited", "staged": "", "untracked": ""})
    repo.git("add", "staged")
    repo.git("config", "branch.main.mergeoptions", "--squash")
    before = repo.git("status", "--porcelain")

    [accepted] = repo.vc("accept")["accepted"]

    assert (accepted["issue"], accepted["commit"]) == (issue, repo.git("rev-parse", "HEAD"))
    assert (repo.path / "one").exists()
    assert repo.git("status", "--porcelain") == before


def test_accepting_overwrites_nothing_and_waits_for_a_rebase(repo):
    start = repo.commit({"price": "1"})
    land(repo, One="echo theirs | tee README.md untracked ignored")
    repo.write({".git/info/exclude": "ignored\n.beads\n"})
    repo.git("config", "merge.autoStash", "true")

    for name in ("README.md", "untracked", "ignored"):
        repo.write({name: "mine"})
        with pytest.raises(ExecutorError, match=f"(?s)Nothing was accepted.*{name}"):
            accept_here(repo)
        assert (repo.path / name).read_text() == "mine"
        (repo.path / name).unlink()
        repo.git("restore", ".")
    repo.git("rebase", "--exec", "false", "HEAD^", status=1)
    with pytest.raises(ExecutorError, match="rebase is under way"):
        accept_here(repo)

    assert repo.git("rev-parse", "main", "HEAD").split() == [start, start]


def test_a_replayed_target_that_is_red_is_not_accepted(repo):
    gate = "test ! -e one || test ! -e mine"
    land(repo, gate, One="touch one")
    mine = repo.commit({"mine": ""})

    refusal = repo.run("vc", "accept", "--gate", gate, status=1).stderr

    assert "fails its gates" in refusal
    assert repo.git("rev-parse", "main") == mine


def test_a_base_that_is_not_checked_out_is_accepted_into_and_never_guessed(repo):
    repo.git("branch", "develop")
    land(repo, settings={"base": "develop"}, One="touch one")

    with pytest.raises(ExecutorError, match="vc accept --base develop"):
        accept_here(repo)
    accept_here(repo, base="develop")

    assert (files(repo, "develop"), files(repo, "main")) == (["README.md", "one"], ["README.md"])
    assert not (repo.path / "one").exists()


def test_switching_branches_does_not_change_the_base(repo):
    repo.git("branch", "-m", "trunk")
    land(repo, One="touch one")
    repo.git("switch", "-qc", "experiment")
    repo.commit({"one": "clashes"})

    follow(repo)

    assert waiting(repo, "trunk") == ["One"]


def test_auto_accept_takes_each_landing_when_it_can(repo):
    first, second = repo.create("One"), repo.create("Two")
    repo.write({f"{second}.txt": "mine"})

    output = drain(repo, WRITE_A_FILE, "--auto-accept").stdout

    assert (repo.path / f"{first}.txt").exists()
    assert (repo.path / f"{second}.txt").read_text() == "mine"
    assert "Not accepted yet" in output
    assert waiting(repo) == ["Two"]
