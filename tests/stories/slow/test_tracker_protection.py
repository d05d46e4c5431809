"""The tracker and the user's other worktrees are kept from agents, wherever they are."""

import json
import re
from pathlib import Path

import pytest

from executor.project import open_project
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.sandbox import shell
from tests.stories.slow.test_confinement import LANDED, needs_bubblewrap, warnings_of_runs
from tests.support.executing import command_line, endings, pause, while_paused
from tests.support.in_process import environment_of, execute
from tests.support.repo import PATIENCE, wait_until

ISSUES = "issues.jsonl"


def moved(path, to):
    to.parent.mkdir(exist_ok=True)
    return path.rename(to)


def usual(repo):
    return repo.issue_file


def linked_folder(repo):
    folder = moved(repo.path / ".beads", repo.scratch / "kept/tracker")
    (repo.path / ".beads").symlink_to(folder)
    return folder / ISSUES


def linked_within(repo):
    (repo.path / ".beads").rename(repo.path / "tracker")
    (repo.path / ".beads").symlink_to("tracker")
    return repo.path / "tracker" / ISSUES


def redirected(repo):
    folder = moved(repo.path / ".beads", repo.scratch / "kept/.beads")
    repo.write({".beads/redirect": "../kept/.beads\n"})
    return folder / ISSUES


def linked_file(repo, folder="kept"):
    file = moved(repo.issue_file, repo.scratch / folder / ISSUES)
    repo.issue_file.symlink_to(file)
    repo.git("add", repo.issue_file)
    repo.git("commit", "-qm", "Link to the issues")
    return file


def named_folder(repo):
    repo.env["BEADS_DIR"] = str(moved(repo.path / ".beads", repo.scratch / "kept/tracker"))
    return Path(repo.env["BEADS_DIR"], ISSUES)


def database_at_home(repo):
    for file in (repo.path / ".beads").iterdir():
        file.rename(repo.home / file.name)
    (repo.path / ".beads").rmdir()
    repo.env["BEADS_DB"] = str(repo.home / "beads.db")
    return repo.home / ISSUES


def in_a_subfolder(repo):
    folder = moved(repo.path / ".beads", repo.path / "app/.beads")
    repo.path = folder.parent
    return folder / ISSUES


def from_a_linked_worktree(repo):
    file = repo.issue_file
    repo.git("worktree", "add", "-qb", "feature", repo.scratch / "theirs")
    repo.path = repo.scratch / "theirs"
    return file


def bare_with_worktrees(repo):
    repo.git("add", ".beads")
    repo.git("commit", "-qm", "Add the issues")
    repo.git("clone", "-q", "--bare", ".", repo.scratch / "bare.git")
    for name, *branch in (("first", "main"), ("second", "-b", "feature")):
        repo.git("-C", repo.scratch / "bare.git", "worktree", "add", repo.scratch / name, *branch)
    repo.path = repo.scratch / "second"
    return Path(repo.bd("where")["path"], ISSUES)


def warnings_after(repo, agent, script=None, **settings):
    """Run an agent's command in a sandbox, and perhaps a gate's before it."""
    with environment_of(repo):
        project, told = open_project(settings, start=repo.path), []
        project.listeners.append(lambda event: told.extend(event.message.split("\n")))
        with open_sandbox(project, "box", project.git("rev-parse", "HEAD"), script) as sandbox:
            log = sandbox.new_log("work")
            sandbox.run(shell(agent), log=log, timeout=PATIENCE, env={"VC_PHASE": "work"})
    return told


def titles_in(file):
    return [json.loads(line)["title"] for line in file.read_text().splitlines()]


@needs_bubblewrap
@pytest.mark.parametrize(
    "place",
    [
        *(linked_folder, redirected, linked_file, named_folder, database_at_home),
        *(in_a_subfolder, from_a_linked_worktree, bare_with_worktrees),
    ],
)
def test_confined_it_can_be_read_and_not_changed(repo, place):
    repo.create("One")
    file = place(repo)
    agent = f"""bd list --json > ~/listed
        sed -i s/One/Two/ {file}; echo >> {file}; rm {file} {repo.path}/README.md"""

    assert warnings_after(repo, agent, confine="required") == []

    assert titles_in(file) == ["One"]
    assert "One" in (repo.home / "listed").read_text()


@pytest.mark.parametrize(
    "place", [usual, linked_within, redirected, linked_file, named_folder, bare_with_worktrees]
)
def test_unconfined_no_bd_of_a_sandbox_reaches_it_and_an_edit_is_reported(repo, place):
    issue = repo.create("One")
    file = place(repo)
    script = f"bd create Here; cd {repo.path}; bd create There; true"
    agent = f"""cd {repo.path}; bd update {issue} --title Two
        sed -i 's/"priority":2/"priority":4/' {file}"""

    headline, changed, how = warnings_after(repo, agent, script, confine="none")

    assert titles_in(file) == ["One"]
    assert re.match(r"The tracker was changed without `bd` .*work", headline)
    assert changed == f"Its issues: {file}"
    assert re.search('< .*"priority":2', repo.run(*how.split()[3:], status=1).stdout)


@needs_bubblewrap
def test_confined_a_file_in_the_home_folder_stays_read_only_though_the_claim_is_written(repo):
    repo.create("One")
    file = linked_file(repo, "home")
    agent = f"{pause(repo)}; sed -i s/One/Two/ {file}; touch new"
    executor = repo.start(*command_line(agent, "--once", "--confine", "required"))

    with while_paused(repo):
        wait_until(lambda: "in_progress" in file.read_text(), "the claim's export")

    assert executor.wait() == 0
    assert titles_in(file) == ["One"]


def test_an_edit_of_the_sandboxs_copy_never_lands(repo):
    repo.create("One")
    linked_within(repo)
    repo.git("add", ".beads", f"tracker/{ISSUES}")
    repo.git("commit", "-qm", "Add the issues")

    with environment_of(repo):
        execute(repo, f"sed -i s/One/Two/ tracker/{ISSUES}; touch new", gate=None)

    assert endings(repo) == [LANDED]
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "new"


def test_unconfined_what_the_user_does_with_bd_meanwhile_is_no_cause_for_a_warning(repo, session):
    repo.create("One")
    executor = repo.start(*command_line(f"{pause(repo)}; touch new", "--once", "--confine", "none"))

    with while_paused(repo):
        repo.create("Two")

    assert executor.wait() == 0
    assert warnings_of_runs(session) == ""


def test_unconfined_a_change_to_where_it_is_or_how_it_is_set_is_reported(repo):
    repo.create("One")
    folder = redirected(repo).parent
    agent = f"echo '# mine' | tee -a {repo.path}/.beads/redirect {folder}/config.yaml"

    warnings = warnings_after(repo, agent, confine="none")

    assert warnings[1::2] == ["Files: .beads/redirect", f"Its settings: {folder}/config.yaml"]


@pytest.mark.parametrize("root", [None, "boxes", ".."])
def test_unconfined_a_change_to_another_worktree_is_reported(repo, root):
    repo.create("One")
    theirs, absent = repo.scratch / "theirs", repo.scratch / "absent"
    for folder in (theirs, absent):
        repo.git("worktree", "add", "-q", folder)
    absent.rename(repo.scratch / "unplugged")
    agent = f"(cd {theirs}; echo mine > README.md; git switch -q --detach)"

    warning = warnings_after(repo, agent, confine="none", sandbox={"root": root})

    assert warning[1:] == [
        f"Files: {theirs}/README.md",
        "Refs: worktrees/theirs/HEAD (was ref: refs/heads/theirs)",
    ]
