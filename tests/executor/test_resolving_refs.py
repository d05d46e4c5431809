"""A ref that is read from its file names what git says that it names."""

import pytest

from storage.git import Git

NAMES = ["refs/heads/main", "refs/heads/v1.2", "refs/vc/backups/a%2Fb", "refs/heads/alias"]
NAMES += ["refs/tags/v1", "refs/vc/backups", "refs/heads/none", "refs/heads/main/x"]
NAMES += ["refs/heads/main~1", "refs/heads/main.lock", "refs/heads/../heads/main", "main"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_each_name_resolves_as_git_has_it(repo, is_packed):
    repo.commit({"a": "1"})
    for ref in NAMES[1:3]:
        repo.git("update-ref", ref, "HEAD")
    repo.git("symbolic-ref", "refs/heads/alias", "refs/heads/main")
    repo.git("tag", "-am", "One", "v1")
    if is_packed:
        repo.git("pack-refs", "--all")
    old = repo.git("rev-parse", "HEAD")
    repo.commit({"a": "2"})
    (repo.path / ".git/refs/heads/main.lock").write_text(f"{old}\n")
    ours, plain = Git(repo.path, common_dir=repo.path / ".git"), Git(repo.path)

    assert list(map(ours.resolve, NAMES)) == list(map(plain.resolve, NAMES))
    assert ours.resolve_each(*NAMES) == plain.resolve_each(*NAMES)
    assert ours.resolve_each(*NAMES[:3]) == [repo.git("rev-parse", "HEAD"), old, old]


@pytest.mark.parametrize("is_missing", [True, False])
def test_a_ref_whose_commit_a_crash_has_lost_names_nothing(repo, is_missing):
    lost = repo.commit({"a": "1"})
    stored = repo.path / ".git/objects" / lost[:2] / lost[2:]
    stored.unlink()
    if not is_missing:
        stored.touch()
    git = Git(repo.path, common_dir=repo.path / ".git")

    assert git.resolve("refs/heads/main") is None


def test_git_is_asked_about_a_packed_commit_only_once(repo, monkeypatch):
    commit = repo.commit({"a": "1"})
    repo.git("repack", "-adq")
    git = Git(repo.path, common_dir=repo.path / ".git")
    assert git.resolve("refs/heads/main") == commit

    monkeypatch.delattr(Git, "attempt")

    assert git.resolve("refs/heads/main") == commit
