from executor.landing import worktrees
from executor.landing.target import find_target
from executor.project import open_project
from storage.git import Git
from tests.support.in_process import environment_of


def test_a_worktree_that_vanishes_while_we_look_holds_no_branch(repo, monkeypatch):
    repo.git("worktree", "add", "-q", "--detach", repo.scratch / "other")

    def removed_just_now(folder):
        raise FileNotFoundError(folder)

    monkeypatch.setattr(worktrees, "git_dir", removed_just_now)
    with environment_of(repo):
        assert worktrees.checkout_of(Git(repo.path), "refs/heads/vc/landed") is None


def test_a_landing_leaves_the_style_as_it_was_read_and_a_commit_to_the_base_does_not(repo):
    repo.bd("init")
    with environment_of(repo):
        target = find_target(open_project(start=repo.path))
        before = target.commit_style()
        landing = repo.git("commit-tree", "-p", "main", "-m", "Add\n\nVc-Run: r-1", "main^{tree}")
        repo.git("update-ref", target.ref, landing)
        assert target.commit_style() is before

        repo.git("commit", "--allow-empty", "-m", "fix: round half up")
        assert target.commit_style().subjects[0] == "fix: round half up"
