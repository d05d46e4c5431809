"""`bd sync`."""

from tests.support.repo import Repo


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
