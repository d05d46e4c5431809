"""What an agent or a person did in a sandbox reaches the commit and its gates, or is refused."""

from pathlib import Path

import pytest

from tests.support.executing import endings
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, RED = ("landed", None), ("failed", "gate")
PASS = ("--gate", "true")


@pytest.fixture
def newer_pin(repo):
    """Gives the repository a submodule `lib` at a good commit, and names the bad one after it."""
    library = repo.scratch / "library"
    commits = "for it in good bad; do echo $it > a.c; git add a.c; git commit -qm $it; done"
    repo.run("sh", "-c", f"git init -q {library} && cd {library} && {commits}")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    newer = repo.git("-C", "lib", "rev-parse", "HEAD")
    repo.git("-C", "lib", "checkout", "-q", "HEAD^")
    repo.git("add", "lib")
    repo.commit({"main.c": ""})
    return newer


def changes(repo):
    return repo.git("diff", "--name-status", "--no-renames", "main", "vc/landed").split()


def take_over(repo):
    issue = repo.create("One")
    repo.run("vc", "takeover", issue, *PASS)
    paths = repo.git("worktree", "list", "--porcelain").split()
    return issue, next(Path(path) for path in paths if "vc-takeover" in path)


def test_a_file_can_be_untracked_and_ignored(repo):
    repo.commit({"edited.log": "1", "same.log": "2", "kept.log": "3", "code": ""})
    repo.create("One")
    untrack = "git rm -q --cached edited.log same.log code"

    execute(repo, f"echo '*.log' > .gitignore; {untrack}; echo more >> edited.log")

    assert changes(repo) == ["A", ".gitignore", "D", "edited.log", "D", "same.log"]


def test_a_script_can_be_made_executable_through_git(repo):
    repo.commit({"old": ""})
    repo.create("One")

    execute(repo, "touch new; git add --chmod=+x new old")

    assert (
        repo.git("ls-tree", "--format=%(objectmode)", "vc/landed", "new", "old").split()
        == ["100755"] * 2
    )


def test_line_endings_can_be_renormalized(repo):
    repo.commit({"dos.txt": "one\r\n"})
    repo.create("One")
    # Git rereads a file that is as new as the index, which would hide the fault.
    repo.write({"vc.toml": "[sandbox]\nsetup = 'touch -t 202001010000 dos.txt'\n"})

    execute(repo, "echo '* text=auto' > .gitattributes; git add --renormalize .")

    assert repo.git("cat-file", "-s", "vc/landed:dos.txt") == "4"


def test_a_file_that_was_large_already_cannot_grow_without_limit(repo):
    repo.commit({"data": "x" * 1_100_000})
    repo.create("One")

    execute(repo, "truncate -s 110M data", guard={"max_file_mb": 1}, repairs=0)

    assert endings(repo) == [("failed", "rejected")]


def test_no_gate_is_skipped_when_a_pin_moves(repo, newer_pin):
    repo.create("One")
    gates = [{"name": "c", "run": "grep good lib/a.c", "paths": ["**/*.c"]}]

    execute(repo, f"git -C lib checkout -q {newer_pin}", gates=gates, repairs=0)

    assert endings(repo) == [RED]


def test_no_gate_is_skipped_when_attributes_change(repo):
    repo.commit({"a.txt": "good\n"})
    repo.create("One")
    gates = [{"name": "text", "run": "grep -x good a.txt", "paths": ["*.txt"]}]

    execute(repo, "echo '*.txt eol=crlf' > .gitattributes", gates=gates, repairs=0)

    assert endings(repo) == [RED]


def test_a_person_keeps_their_edit_in_a_submodule_and_may_move_its_pin(repo, newer_pin):
    issue, sandbox = take_over(repo)
    (sandbox / "code").touch()
    (sandbox / "lib/a.c").write_text("mine")

    for command in (("submit", issue, *PASS), ("takeover", issue, "--release")):
        assert "lib/a.c: is inside a submodule" in repo.run("vc", *command, status=1).stderr
    assert (sandbox / "lib/a.c").read_text() == "mine"

    repo.git("-C", sandbox / "lib", "checkout", "-qf", newer_pin)
    repo.vc("submit", issue, *PASS)

    assert changes(repo) == ["A", "code", "M", "lib"]


def test_a_person_can_commit_a_file_that_set_up_made_but_none_that_was_copied(repo):
    settings = "[sandbox]\nsetup = 'touch deps.lock junk'\ncopy = ['secret']\n"
    repo.write({"vc.toml": settings, "secret": "hunter2"})
    issue, sandbox = take_over(repo)
    repo.git("-C", sandbox, "add", "deps.lock", "secret")

    repo.vc("submit", issue, *PASS)

    assert changes(repo) == ["A", "deps.lock"]
