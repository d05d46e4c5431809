"""`vc doctor` and `vc init` try the confinement, instead of taking it on trust."""

import signal

import pytest

from executor.concurrency.cancel import CancelToken
from executor.operations import strict_trial
from executor.operations.doctor.isolation import check_isolation
from executor.operations.init import initialise
from executor.project import open_project
from executor.reports.notices import safety_lines
from executor.sandbox.confinement import why_not_strict
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.promises import STRANGERS
from tests.stories.test_vc_doctor import stand_in

LOGIN_ELSEWHERE = 'echo "  auth  Manage it"; test "$1" != auth || cat ~/secret'
pytestmark = [
    pytest.mark.skipif(bool(why_not_strict()), reason="bubblewrap cannot run here"),
    pytest.mark.usefixtures("users_shell"),
]


def isolation(repo, confine):
    project = open_project({"confine": confine}, repo.path)
    with open_sandbox(project, confine, repo.git("rev-parse", "@"), None) as sandbox:
        [check] = check_isolation(sandbox)
    assert not list(repo.scratch.rglob(".vc-doctor-*"))
    return check


def test_the_doctor_says_what_holds_at_each_level(repo):
    strict, auto = isolation(repo, "strict"), isolation(repo, "auto")

    assert (strict.status, auto.status) == ("ok", "ok")
    holds, open_ = auto.detail.split("It can")
    assert "write to your checkout, write to your repository" in holds
    for what in ("read your home", "write to your home", "ports", "sockets", "processes"):
        assert what in open_
        assert what in strict.detail
    assert "It can" not in strict.detail


def test_the_doctor_fails_a_confinement_that_does_not_hold(repo, monkeypatch):
    monkeypatch.setattr("executor.sandbox.bubblewrap.confined", lambda argv, *_, **__: argv)

    check = isolation(repo, "auto")

    assert check.status == "failed"
    assert "could write to your checkout" in check.detail


@pytest.mark.parametrize("confine", ["none", "auto", "required", "strict"])
def test_with_a_forge_anything_less_than_strict_warns(repo, confine):
    project = open_project({"confine": confine, "forge": {"label": "vc"}}, repo.path)

    assert (STRANGERS in safety_lines(project)) == (confine != "strict")


def assert_nothing_is_left(repo):
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert not list(repo.scratch.rglob("*init-*"))
    assert not (repo.path / ".git/vc/caches").exists()
    assert not list(repo.path.rglob(".credentials.json"))


@pytest.mark.parametrize(
    ("gate", "agent", "problem"),
    [
        ("true", "true", None),
        ("cat ~/secret", "true", "the gate test did not pass under it"),
        ("true", "cat ~/secret", "claude did not start under it"),
        ("true", LOGIN_ELSEWHERE, "claude did not find its login under it"),
    ],
)
def test_init_writes_strict_only_if_gates_and_agent_work_under_it(repo, gate, agent, problem):
    repo.commit({"Makefile": f"test:\n\t{gate}\n"})
    (repo.home / "secret").write_text("dummy")
    repo.write({"../home/.claude/.credentials.json": "{}"})
    stand_in(repo, "claude", agent)
    del repo.env["VC_NO_TRIAL"]

    assert repo.vc("init")["trial"] == {"strict": not problem, "problem": problem}
    assert open_project(start=repo.path).settings.confine == ("auto" if problem else "strict")
    assert repo.vc("init")["trial"] is None
    assert_nothing_is_left(repo)


def test_the_trial_is_announced_and_can_be_interrupted(repo):
    repo.commit({"Makefile": "test:\n\tsleep 60\n"})
    del repo.env["VC_NO_TRIAL"]

    with repo.start("vc", "init") as init:
        assert "--no-trial" in (init.stderr or init.stdout).readline()
        init.send_signal(signal.SIGINT)
        assert init.wait(30) == 130

    assert "strict" not in (repo.path / "vc.toml").read_text()
    assert_nothing_is_left(repo)


def test_the_trial_is_bounded(repo, monkeypatch):
    repo.commit({"Makefile": "test:\n\tsleep 60\n"})
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(strict_trial, "SECONDS", 2)
    initialise(repo.path)

    problem = strict_trial.try_strict(repo.path / "vc.toml", CancelToken(), lambda: None)

    assert problem == "the trial took over 2 seconds"
    assert_nothing_is_left(repo)
