"""Which commits are rehearsed, and what a copy of their past holds."""

from executor.rehearsal import history
from executor.rehearsal.objects import copy_commit, init_like
from storage.git import Git
from tests.support.rehearsing import open_shop, price


def titles(folder, count=10):
    return [commit.title for commit in history.latest(Git(folder), "main", [], count)]


def test_only_commits_that_changed_both_code_and_tests_count_and_no_merge_does(repo):
    price(repo, "tea", 1)
    repo.commit({"tea.sh": "tea=1 # cheap\n"}, "Only code")
    repo.commit({"tests/tea.sh": "true\n", "README.md": "", ".beads/issues.jsonl": ""}, "No code")
    repo.git("switch", "-qc", "side")
    price(repo, "jam", 2)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "side")

    assert titles(repo.path) == ["Set jam to 2", "Set tea to 1"]
    assert titles(repo.path, 1) == ["Set jam to 2"]


def test_the_edge_of_a_shallow_clone_has_no_parent_to_start_from(repo):
    price(repo, "tea", 1)
    price(repo, "jam", 2)
    repo.git("clone", "-q", "--depth=2", f"file://{repo.path}", repo.scratch / "shallow")

    assert titles(repo.scratch / "shallow") == ["Set jam to 2"]


def test_a_message_loses_the_lines_that_point_at_the_answer(repo):
    price(repo, "tea", 1, "Set tea\n\nWhy.\n\n(cherry picked from commit abc)\nVc-Issue: shop-1")

    [commit] = history.latest(Git(repo.path), "main", [], 1)

    assert commit.message == "Set tea\n\nWhy."


def test_a_copy_has_the_parents_objects_and_tags_and_no_way_back(repo):
    parent = open_shop(repo)
    repo.git("tag", "v1")
    price(repo, "tea", 1)
    repo.git("tag", "-am", "Later", "v2")
    repo.git("gc", "-q")
    source, copy = repo.path / ".git", repo.scratch / "copy"

    init_like(source, copy)
    copy_commit(source, copy / ".git", parent, "refs/heads/main", repo.path)

    held = Git(copy).lines("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
    assert set(held) == set(repo.git("rev-list", "--objects", "--no-object-names", parent).split())
    assert Git(copy).lines("tag") == ["v1"]
    files = (file for file in copy.rglob("*") if file.is_file())
    assert [file for file in files if bytes(repo.path) in file.read_bytes()] == []
