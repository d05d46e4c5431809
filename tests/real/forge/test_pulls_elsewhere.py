"""Pull requests from several machines, and from one that has only the token."""

from contextlib import closing

from executor.landing.pull_requests import find_pull_target
from executor.project import open_project
from storage import location
from tests.support.executing import command_line, drain
from tests.support.machines import finish, violations
from tests.support.repo import Repo, wait_until


def test_two_machines_work_at_once_and_revise_each_others_pull_requests(
    repo, github, postgres, commands, tmp_path
):
    repo.commit({".beads/issues.jsonl": ""})
    github.connect(repo, 'land = "pr"')
    database = postgres.url_of_new_database(migrated=True)
    started, go = tmp_path / "started", tmp_path / "go"
    slow = f"touch {started}; until [ -e {go} ]; do sleep 0.1; done; echo north > a.txt"
    with (
        closing(Repo(tmp_path / "north" / "shop", commands)) as north,
        closing(Repo(tmp_path / "south" / "shop", commands)) as south,
    ):
        for machine in (north, south):
            github.log_in(machine)
            machine.git("clone", "-q", github.remote, ".")
            machine.env[location.VARIABLE] = database
        first = north.create("First")
        busy = north.start(*command_line(slow, "--once"))
        wait_until(started.exists, "the agent")
        south.run(*command_line("echo south > b.txt", "--once", "--issue", south.create("Second")))
        go.touch()
        finish(busy)

        south.vc("revise", first, "-m", "Add more")
        drain(south, "echo south >> a.txt")

        _, revised = github.pulls()
        assert github.git("show", f"{revised['head']['ref']}:a.txt") == "north\nsouth"
        github.merge(revised["number"])
        north.vc("sync")
        assert (south.show(first)["status"], violations(south)) == ("closed", {})


def test_a_private_repository_is_fetched_with_the_token(repo, gitea, monkeypatch):
    gitea.connect(repo, 'land = "pr"', git_login=False)
    head = gitea.push("vc/r-1", {"a.txt": "one\n"})
    gitea.api("PATCH", "", private=True)
    repo.run("git", "fetch", "origin", env={"GIT_TERMINAL_PROMPT": "0"}, status=128)
    repo.enter(monkeypatch)
    _, branches = find_pull_target(open_project())

    assert (branches.fetch("vc/r-1"), branches.fetch("vc/r-2")) == (head, None)
