"""The project, or vc itself, leaves its place under a running executor."""

import shutil
import sys

import pytest

from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    command_line,
    drain,
    endings,
    pause,
    while_paused,
)
from tests.support.repo import TREE, wait_until

AGENT = "touch first; {pause}; " + WRITE_A_FILE


def last_words(executor):
    _, errors = executor.communicate()
    assert "Traceback" not in errors
    assert executor.returncode == 1
    return errors


@pytest.mark.sqlite_only
@pytest.mark.parametrize("replaced", [False, True])
def test_a_moved_project_is_carried_on_in_its_new_place(repo, replaced):
    issue, old = repo.create("Work"), repo.path
    executor = repo.start(*command_line(AGENT.format(pause=pause(repo))))

    with while_paused(repo):
        repo.path = old.rename(repo.scratch / "elsewhere")
        if replaced:
            repo.git("init", "-q", old)

    assert "was moved, renamed or deleted" in last_words(executor)
    assert [it.name for it in old.glob("*")] == [".git"] * replaced
    assert not (old / ".git" / "vc").exists()
    drain(repo)
    assert endings(repo) == [("interrupted", "crash"), ("landed", None)]
    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ["first", f"{issue}.txt"]


def test_a_deleted_project_is_not_made_again(repo):
    repo.create("Work")
    executor = repo.start(*command_line(AGENT.format(pause=pause(repo))))

    with while_paused(repo):
        shutil.rmtree(repo.path.rename(repo.scratch / "trash"))

    assert "was moved, renamed or deleted" in last_words(executor)
    assert not repo.path.exists()


def test_a_reinstall_ends_the_executor_tidily_and_charges_nothing(repo):
    issue, site = repo.create("Work"), repo.scratch / "site"
    for package in ("executor", "storage"):
        shutil.copytree(TREE / package, site / package)
    start = f"import sys; sys.path[0] = {str(site)!r}; from executor.cli.main import main; main()"
    _, *arguments = command_line(AGENT.format(pause=pause(repo)), "--max-attempts", "1")
    executor = repo.start(sys.executable, "-c", start, *arguments)

    with while_paused(repo):
        site.rename(repo.scratch / "old-site")

    assert "reinstalled" in last_words(executor)
    assert_nothing_left_behind(repo)
    assert [outcome for outcome, _ in endings(repo)] == ["interrupted"]
    drain(repo)
    assert repo.show(issue)["status"] == "closed"


def test_a_sandbox_that_cannot_be_cleared_stops_no_other_recovery(repo):
    issue = repo.create("Work")
    executor = repo.start(*command_line(pause(repo)))
    wait_until((repo.scratch / "paused").exists)
    executor.kill()
    executor.wait()
    damaged = repo.path / ".git/vc/sandboxes/a-damaged-one.json"
    damaged.mkdir()

    told = repo.run(*command_line(WRITE_A_FILE, "--drain")).stdout

    assert told.count("Could not clear") == 1
    assert endings(repo, issue) == [("interrupted", "crash"), ("landed", None)]
    assert "sandbox of a-damaged-one" in repo.run("vc", "cleanup", status=1).stderr
    damaged.rmdir()
    repo.vc("cleanup")
    assert_nothing_left_behind(repo)
