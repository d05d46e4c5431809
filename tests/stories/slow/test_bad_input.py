"""Bad input gets one message that names the cause and the cure, and changes nothing."""

import pytest

from tests.support.executing import WRITE_A_FILE, by_run, command_line, drain, endings
from tests.support.in_process import execute

WORKING = command_line(WRITE_A_FILE, "--drain")


def refusal(repo, *argv):
    def state():
        refs = repo.run("git", "for-each-ref", status=None).stdout
        return refs, repo.issue_file.exists() and repo.issue_file.read_bytes()

    before = state()
    done = repo.run(*argv, status=2)
    assert state() == before
    assert done.stdout == ""
    [message] = done.stderr.splitlines()
    return message


def test_a_folder_that_is_not_ready_says_what_it_lacks(folder):
    assert "git init" in refusal(folder, *WORKING)
    folder.git("init", "-q")
    assert "vc init" in refusal(folder, *WORKING)
    folder.run("vc", "init")
    assert "no commit yet" in refusal(folder, *WORKING)
    folder.commit({"README.md": "A shop\n"})
    (folder.home / ".gitconfig").unlink()
    assert "git config user.name" in refusal(folder, *WORKING)


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["vc", "execute", "--gate", "true"], ["No agent", "--agent-command"]),
        (["vc", "execute", "--gate", "true", "--agent", "cluade"], ["cluade", "claude?"]),
        (["vc", "execute", "--agent-command", "true"], ["No gates", "--no-gates"]),
        ([*WORKING, "--issue", "shop-nope"], ["shop-nope", "bd list"]),
        ([*WORKING, "--timeout", "soon"], ["--timeout", "90s"]),
        ([*WORKING, "--base", "trunk"], ["trunk", "git branch"]),
        ([*WORKING, "--disable-sandboxes"], ["uncommitted work"]),
    ],
)
def test_a_wrong_start_is_refused(repo, argv, words):
    repo.create("Untouched")
    repo.env["PATH"] = str(repo.only_on_path("git"))

    message = refusal(repo, *argv)

    assert all(word in message for word in words), message


def test_an_argument_that_the_database_cannot_hold_is_refused(repo):
    assert "not UTF-8" in refusal(repo, "vc", "tail", "\udcff")
    assert "--limit" in repo.run("vc", "activity", "-n", "9" * 20, status=2).stderr


def test_a_wrong_file_is_named_with_its_key_or_line(repo):
    repo.create("Untouched")
    repo.write({"vc.toml": "max_atempts = 2\n"})
    assert "max_atempts: unknown key. Did you mean `max_attempts`?" in refusal(repo, *WORKING)

    repo.write({"vc.toml": "", ".beads/issues.jsonl": repo.issue_file.read_text() + "oops\n"})
    assert "line 2 of .beads/issues.jsonl" in refusal(repo, *WORKING)


@pytest.mark.parametrize("gate", ["no-such-program", "pytest -q"])
def test_a_gate_that_cannot_run_proves_nothing_and_costs_nothing(repo, gate):
    repo.create("Untouched")

    assert "cannot run" in drain(repo, gate=gate, status=1).stderr

    assert repo.runs() == []
    assert len(repo.bd("list")) == 1


def test_a_change_that_hangs_or_breaks_a_gate_does_not_land(repo, users_shell, overrun):
    repo.commit({"steps.txt": ""})
    repo.create("Break it")
    agent = by_run("echo nope > steps.txt", Break_1=f"echo '{overrun}; sleep 300' > steps.txt")

    execute(repo, agent, "cat steps.txt | sh", repairs=0, max_attempts=2)

    assert endings(repo) == [("failed", "gate")] * 2
    assert ["timed out" in run["detail"] for run in repo.runs()] == [True, False]
    assert repo.git("rev-list", "main..vc/landed") == ""


def test_init_writes_what_it_detects_once_and_dirties_no_tracked_file(folder):
    folder.git("init", "-q")
    folder.commit({"Makefile": "test:\n\ttrue\n", ".gitignore": "*.log\n"})

    assert folder.vc("init")["gates"] == {"test": "make test"}

    assert folder.git("status", "--porcelain").split() == ["??", ".beads/", "??", "vc.toml"]
    folder.write({"vc.toml": (folder.path / "vc.toml").read_text() + "# mine\n"})
    assert folder.vc("init")["written"] is False
    assert (folder.path / "vc.toml").read_text().endswith("# mine\n")


def test_a_mistyped_agent_command_stops_the_executor_and_charges_nothing(repo):
    repo.create("Innocent")

    assert "cannot be started" in drain(repo, "rufff check --fix", status=1).stderr

    assert endings(repo) == [("interrupted", "environment")]
