"""`bd sync`."""

import pytest

from tests.support.lines import FILE, line
from tests.support.repo import Repo

HOOK = ".git/hooks/pre-commit"


def test_only_the_issue_file_is_committed_and_staged_work_stays_staged(bd, repo):
    repo.write({"half.py": "done = False\n"})
    repo.git("add", "half.py")
    bd.create("a")

    assert bd("sync", "-m", "--amend")["commit"] == repo.git("rev-parse", "HEAD")

    assert repo.git("show", "--name-only", "--format=%s").split() == [
        "--amend",
        ".beads/issues.jsonl",
    ]
    assert repo.git("diff", "--cached", "--name-only") == "half.py"
    assert bd("sync")["commit"] is None


def test_it_pulls_and_pushes_only_when_asked(bd, repo, tmp_path):
    origin = tmp_path / "origin.git"
    repo.git("init", "-q", "--bare", origin)
    repo.git("remote", "add", "origin", origin)
    bd.create("a")
    bd("sync")
    repo.git("push", "-qu", "origin", "main")
    repo.git("clone", "-q", origin, tmp_path / "other")
    other = Repo(tmp_path / "other", repo.commands)
    theirs = other.commit({"theirs.txt": "x"})
    other.git("push", "-q")
    bd.create("b")

    bd("sync")
    assert repo.git("rev-parse", "main", cwd=origin) == theirs
    assert not (repo.path / "theirs.txt").exists()

    bd("sync", "--pull", "--push")
    assert repo.git("rev-parse", "main", cwd=origin) == repo.git("rev-parse", "HEAD")
    assert (repo.path / "theirs.txt").exists()


def test_it_says_how_many_landings_wait(bd, repo):
    repo.git("switch", "-qc", "vc/landed")
    first = repo.commit({"one": "1"})
    repo.commit({"two": "2"})
    repo.git("switch", "-q", "main")

    assert "2 landings waiting on vc/landed" in bd.run("sync").out
    repo.git("cherry-pick", first)
    assert bd("sync")["waiting"] == 1
    repo.git("merge", "-q", "--no-edit", "vc/landed")
    assert "waiting" not in bd.run("sync").out


def test_it_refuses_during_a_merge_and_without_a_remote(bd, repo):
    assert "git push" in bd.run("sync", "--push", status=1).err

    repo.write({".git/MERGE_HEAD": repo.git("rev-parse", "HEAD")})
    assert "Finish it" in bd.run("sync", status=1).err
    bd.run("sync", "--flush-only")


def test_the_habits_of_the_dolt_era_are_met(bd):
    assert "bd sync" in bd.run("dolt", "push", status=1).err
    assert bd.run("hooks", "run", "pre-commit").out == ""


def test_a_squash_of_several_landings_leaves_none_waiting(bd, repo):
    repo.git("switch", "-qc", "vc/landed")
    repo.commit({"one": "1"})
    repo.commit({"one": "2", "two": "2"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "vc/landed")
    assert bd("sync")["waiting"] == 2

    repo.git("commit", "-qm", "Take the night's work")

    assert bd("sync")["waiting"] == 0


@pytest.mark.parametrize("flag", ["skip-worktree", "assume-unchanged"])
def test_it_fails_on_a_file_that_git_was_told_not_to_look_at(bd, repo, flag):
    repo.commit({FILE: line("a")})
    repo.git("update-index", f"--{flag}", FILE)
    assert bd("sync")["commit"] is None

    bd("close", "a")

    assert f"git update-index --no-{flag}" in bd.run("sync", status=1).err


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        ({HOOK: "#!/bin/sh\necho No way; exit 1"}, "No way"),
        ({HOOK: f"#!/bin/sh\necho >> {FILE}"}, "still differs"),
        ({HOOK: f"#!/bin/sh\n: > {FILE}; git add {FILE}"}, "still differs"),
    ],
)
def test_it_fails_unless_the_issues_end_up_committed(bd, repo, obstacle, cause):
    repo.write({HOOK: "#!/bin/sh\n"} | obstacle)
    (repo.path / HOOK).chmod(0o755)
    bd.create("a")

    assert cause in bd.run("sync", status=1).err


@pytest.mark.parametrize("linked", [".beads", FILE])
def test_it_commits_the_file_that_a_link_leads_to(bd, repo, linked):
    (repo.path / linked).rename(repo.path / "kept")
    (repo.path / linked).symlink_to(repo.path / "kept")
    bd("create", "Unexported", "--no-auto-flush")

    bd("sync")

    assert "Unexported" in repo.git("show")


def test_from_a_linked_worktree_it_says_where_and_notices_an_edited_copy(bd, repo, monkeypatch):
    repo.commit({FILE: line("a")})
    repo.git("worktree", "add", "-q", linked := repo.scratch / "linked")
    monkeypatch.chdir(linked)
    bd("close", "a")
    assert f"in {repo.path}." in bd.run("sync").out

    (linked / FILE).write_text(line("a") + line("b"))

    assert f"bd import {FILE}" in bd.run("sync", status=1).err
