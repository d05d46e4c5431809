"""Combining a run's work with a branch that people push to, on real git."""

import pytest

from executor.landing import pull_updates
from storage.git import Git


@pytest.fixture
def git(repo, monkeypatch):
    repo.enter(monkeypatch)
    return Git(repo.path)


@pytest.fixture
def commit(repo):
    def on(parent, **files):
        repo.git("checkout", "-q", "--detach", parent)
        repo.commit(files)
        return repo.git("rev-parse", "HEAD")

    return on


def files(git, tree):
    return {
        name: git("show", f"{tree}:{name}")
        for name in git.lines("ls-tree", "--name-only", tree)
        if len(name) == 1
    }


@pytest.mark.parametrize("amends", [False, True])
def test_a_later_push_joins_the_work_on_a_base_that_has_moved(git, commit, amends):
    ours, moved = commit("main", a="1"), commit("main", m="1")
    work, moved_again = commit(moved, a="2"), commit(moved, m="2")
    theirs = commit("main", a="1", b="1") if amends else commit(ours, b="1")

    merge = pull_updates.work_and_branch_on(git, work, ours, theirs, moved_again)

    assert (files(git, merge.tree), merge.conflicts) == ({"a": "2", "b": "1", "m": "2"}, [])


@pytest.mark.parametrize("is_known", [False, True])
def test_neither_side_wins_where_both_changed_a_line(git, commit, is_known):
    ours = commit("main", a="1\n")
    work, theirs = commit("main", a="2\n"), commit(ours, a="3\n")

    merge = pull_updates.work_and_branch_on(git, work, ours if is_known else None, theirs, "main")

    assert merge.conflicts == ["a"]


def test_an_update_merges_the_base_only_if_it_moved_and_is_made_once(git, commit):
    head, moved = commit("main", a="1"), commit("main", m="1")
    for base, parents in (("main", [head]), (moved, [head, moved])):
        work = commit(base, a="2")

        pushed = pull_updates.on_top(git, work, head)

        assert git.lines("rev-parse", f"{pushed}^@") == parents
        assert git("diff", work, pushed) == ""
        assert pull_updates.on_top(git, work, pushed) == pushed
