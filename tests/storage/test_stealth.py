"""A tracker that git ignores."""

import shutil

import pytest


@pytest.fixture
def no_tracker(bd, repo):
    shutil.rmtree(repo.path / ".beads")


@pytest.mark.parametrize("place", [".", "odd [name]*"])
def test_git_shows_no_trace_and_sync_has_nothing_to_commit(
    bd, repo, no_tracker, monkeypatch, place
):
    head = repo.commit({f"{place}/vc.toml": ""})
    monkeypatch.chdir(place)

    bd("init", "--stealth", "-p", "shop")
    bd.create("a")

    assert "nothing to commit" in bd.run("sync").out
    assert bd("sync", "--status") == {"pending": False}
    assert (repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD")) == ("", head)
    assert "shop-a" in (repo.path / place / ".beads/issues.jsonl").read_text()


def test_a_tracker_that_git_has_cannot_be_hidden(bd):
    bd("sync")

    assert "git rm -r --cached .beads" in bd.run("init", "--stealth", status=1).err
