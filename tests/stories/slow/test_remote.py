"""`--remote` with one clone. Several are in tests/real/machines."""

from types import SimpleNamespace

import pytest

from executor.landing import fence
from executor.landing.shared_remote import shared_remote_of
from executor.outcome import FAILED_OVER, EndRun
from executor.project import open_project
from tests.support.executing import WRITE_A_FILE, command_line, endings, pause, while_paused
from tests.support.in_process import environment_of, execute
from tests.support.machines import drain, finish, start, violations
from tests.support.repo import wait_until


@pytest.fixture
def remote(repo):
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", "--template=", ".", remote)
    repo.git("remote", "add", "origin", remote)
    repo.create("One")
    return remote


def test_work_lands_on_the_remote_after_it_was_away_for_a_while(repo, remote):
    executor = start(repo, f"{pause(repo)}; {WRITE_A_FILE}")
    with while_paused(repo):
        away = remote.rename(repo.scratch / "away")
    wait_until(lambda: "fatal" in (repo.path / ".git/vc/fetch.log").read_text(), "a failed push")
    away.rename(remote)

    assert "vc/landed on origin, following origin/main" in finish(executor)
    assert endings(repo) == [("landed", None)]
    assert repo.git("-C", remote, "rev-parse", "vc/landed") == repo.runs()[0]["commit"]
    assert repo.git("branch", "--list", "vc/*") == ""
    assert violations(repo) == {}
    assert "1 landing waiting on vc/landed" in repo.run("bd", "sync").stdout


def test_a_remote_that_cannot_serve_is_refused_before_any_run(repo, remote):
    assert "no remote named 'orign'" in drain(repo, "true", "--remote", "orign", status=2)
    assert "origin has no branch 'next'" in drain(repo, "true", "--base", "next", status=2)
    assert "--land pr works on one machine" in drain(repo, "true", "--land", "pr", status=2)
    repo.git("-C", remote, "config", "receive.advertiseAtomic", "false")
    assert "must be able to push" in drain(repo, status=2)

    assert repo.runs() == []


def test_landings_are_not_stranded_by_a_move_to_the_remote(repo, remote):
    repo.run(*command_line(WRITE_A_FILE, "--drain"))

    assert "1 landing still waiting on the local vc/landed" in drain(repo, status=2)

    repo.vc("accept")
    repo.git("push", "-q", "origin", "main")
    assert "Nothing is left" in drain(repo)


def hook(remote, name, script):
    (remote / "hooks").mkdir(exist_ok=True)
    (remote / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
    (remote / "hooks" / name).chmod(0o755)


def test_a_change_that_the_remote_refuses_fails_and_stays_saved_here(repo, remote, monkeypatch):
    monkeypatch.setattr("executor.landing.retry.LOCKED_REF_SECONDS", 0)
    has_secret = 'git cat-file -e "$new:secret" 2>/dev/null && echo No secrets && exit 1'
    hook(remote, "pre-receive", f"while read old new ref; do {has_secret}; done; exit 0")

    with environment_of(repo):
        told = execute(repo, "touch secret", remote="origin", repairs=0)

    assert "saved in this clone only" in told
    [run] = repo.runs()
    assert (run["cause"], "No secrets" in run["detail"]) == ("rejected", True)
    repo.git("cat-file", "-e", f"{run['saved_ref']}:secret")


def test_recovery_looks_for_a_landing_where_its_run_was_to_land(repo, remote):
    hook(remote, "post-receive", f"if grep -q refs/vc/leases/; then {pause(repo)}; fi")
    executor = start(repo, WRITE_A_FILE, "--into", "nightly")
    with while_paused(repo):
        executor.kill()

    repo.vc("cleanup")

    assert endings(repo) == [("landed", None)]


def test_a_shallow_clone_is_refused(repo, remote):
    (repo.path / ".git/shallow").write_text(repo.git("rev-parse", "HEAD") + "\n")

    assert "git fetch --unshallow" in drain(repo, status=2)


def test_a_takeover_in_the_very_second_of_the_landing_still_shuts_the_run_out(repo, remote):
    old = repo.git("rev-parse", "main")
    new = repo.git("commit-tree", "-p", old, "-m", "Work", "main^{tree}")
    repo.git("push", "-q", "origin", "main:vc/landed")
    run = SimpleNamespace(id="late", issue_id="shop-1", target="vc/landed", fence=7)
    repo.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "1800000000 +0000")

    with environment_of(repo):
        hub = shared_remote_of(open_project({"remote": "origin"}, start=repo.path))
        fence.fence_off(hub, run)
        # As on the run's own machine, which has not heard of that.
        repo.git("update-ref", "-d", hub.copy_of(fence.fence_ref(run.issue_id)))
        with pytest.raises(EndRun) as halt:
            fence.land_fenced(hub, run, old, new)

    assert halt.value.ending == FAILED_OVER
    assert repo.git("-C", remote, "rev-parse", "vc/landed") == old
