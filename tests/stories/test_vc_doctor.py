"""`vc doctor`: whether work can start here."""

import re
import shutil

import pytest

from tests.support.executing import assert_nothing_left_behind

STAND_IN = """#!/bin/sh
echo "$*" >> {calls}
case "$*" in --version) echo 99.0 ;; --help) echo "{usage}" ;; *) exit {status} ;; esac
"""


def checks(repo, *flags, **options):
    found = {it["check"]: it for it in repo.vc("doctor", *flags, **options)["checks"]}
    assert all(it["cure"] for it in found.values() if not it["ok"])
    assert_nothing_left_behind(repo)
    return found


def test_set_up_and_gates_run_in_a_real_sandbox_and_the_agent_does_not(repo):
    repo.write({"vc.toml": '[sandbox]\nsetup = "touch made"\n', "uncommitted": ""})
    agent = ("--agent-command", f"touch {repo.scratch}/called")

    assert checks(repo, *agent, "--gate", "cat made")["gates"]["status"] == "ok"
    said = repo.run("vc", "doctor", *agent, "--gate", "cat uncommitted", status=1).stdout

    assert "only what is committed" in said
    assert not (repo.scratch / "called").exists()
    assert not (repo.path / "made").exists()
    assert repo.git("branch", "--list", "vc/*") == ""


def test_an_agents_program_must_be_in_the_sandbox(repo):
    repo.write({"agent.sh": "#!/bin/sh\n"})
    (repo.path / "agent.sh").chmod(0o755)
    flags = ("--no-gates", "--agent-command")

    uncommitted = checks(repo, *flags, "./agent.sh", status=1)["program"]
    repo.git("add", "agent.sh")
    repo.git("commit", "-m", "Add an agent")

    assert "`./agent.sh`" in uncommitted["problem"]
    assert "only what is committed" in uncommitted["cure"]
    assert "program" not in checks(repo, *flags, "./agent.sh")
    assert checks(repo, *flags, "rufff check")["program"]["status"] == "warning"


def test_every_fault_is_reported_at_once(repo):
    repo.write({"vc.toml": '[sandbox]\nsetup = "exit 7"\n'})

    found = checks(repo, status=1, env={"PATH": str(repo.only_on_path("git"))})

    assert "--agent-command" in found["agent"]["problem"]
    assert "--gate" in found["gates"]["problem"]
    assert "exited with 7" in found["sandbox"]["problem"]
    assert found["claims"]["ok"]


@pytest.mark.parametrize(
    ("usage", "status", "env", "verdict", "calls"),
    [
        ("  auth  Log in", 0, {}, "ok", "--help\nauth status\n"),
        ("  auth  Log in", 1, {}, "failed", "--help\nauth status\n"),
        ("  mcp  Servers", 0, {}, "warning", "--help\n"),
        ("", 1, {"ANTHROPIC_API_KEY": "dummy"}, "ok", ""),
    ],
)
def test_a_login_is_known_by_a_variable_or_the_status_command(
    repo, usage, status, env, verdict, calls
):
    (log := repo.scratch / "calls").touch()
    settings = f'[agents.ours]\nkind = "claude"\ncommand = "{repo.path}/agent.sh"\n'
    script = STAND_IN.format(calls=log, usage=usage, status=status)
    repo.write({"agent.sh": script, "vc.toml": settings})

    login = checks(repo, "--no-gates", status=int(verdict == "failed"), env=env)["login"]

    assert (login["status"], log.read_text()) == (verdict, f"--version\n{calls}")
    assert "dummy" not in str(login)


def stand_in(repo, name, script):
    """Put a program of this name first on PATH."""
    (folder := repo.scratch / "stand-ins").mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    repo.env["PATH"] = f"{folder}:{repo.env['PATH']}"


def test_what_the_configuration_uses_must_be_new_enough(repo):
    repo.write({"vc.toml": 'land = "pr"\nescalate = ["claude", "codex", "gemini"]\n'})
    stand_in(repo, "gh", "echo 'gh version 2.0.0 (2021-08-24)'")
    stand_in(repo, "claude", "echo '2.1.99 (Claude Code)'")
    stand_in(repo, "codex", "echo 'codex-cli 0.1000.0-alpha.1'")
    stand_in(repo, "gemini", "exit 1")
    stand_in(repo, "opencode", "echo 0.1")

    found = repo.vc("doctor", "--no-gates", status=1)["checks"]

    fine, *faults = (it for it in found if it["check"] == "versions")
    assert re.fullmatch(r"Python \S+, (SQLite|PostgreSQL) \S+, codex 0.1000.0", fine["detail"])
    statuses = {it["subjects"][0]: it["status"] for it in faults}
    assert statuses == {"gh": "failed", "claude": "failed", "gemini": "warning"}
    assert all(it["cure"] for it in faults)
    assert ["needs a remote" in it["problem"] for it in found if it["check"] == "gh"] == [True]


def test_a_git_that_is_too_old_is_refused(repo):
    real = shutil.which("git", path=repo.env["PATH"])
    old = "echo 'git version 2.37.1 (Apple Git-137.1)'"
    stand_in(repo, "git", f'case "$*" in *version) {old} ;; *) exec {real} "$@" ;; esac')
    flags = ("--agent-command", "true", "--no-gates")

    assert "git 2.37.1 is too old" in repo.run("vc", "execute", *flags, status=2).stderr
    assert repo.run("vc", "doctor", *flags, status=1).stdout.count("git 2.37.1 is too old") == 1
