"""All worktrees of a repository share one tracker, even without a main checkout."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from storage.session import Session
from storage.workspace import Workspace, main_checkout
from tests.support.checkouts import Checkout
from tests.support.lines import FILE, line


@pytest.fixture(params=["shop.git", "hub/.bare", "hub/.git"])
def bare(request, repo):
    repo.commit({FILE: line("a") + line("b")})
    repo.git("clone", "-q", "--bare", ".", path := repo.scratch / request.param)
    if path.name == ".bare":
        (path.parent / ".git").write_text("gitdir: ./.bare\n")
    return path


@pytest.fixture
def worktrees(bd, repo, bare):
    repo.git("worktree", "add", "-q", "-b", "feature", "../feature", cwd=bare)
    repo.git("worktree", "add", "-q", "../main", "main", cwd=bare)
    return [Checkout(bd, repo, bare.parent / name) for name in ("main", "feature")]


def test_the_default_branchs_worktree_has_the_file_and_may_be_removed(worktrees):
    main, feature = worktrees

    feature.bd("close", "a")
    main.git("switch", "-qc", "other")
    feature.bd("close", "b")

    assert [main.in_file(name)["status"] for name in "ab"] == ["closed", "closed"]
    assert feature.git("status", "--porcelain", "--ignored") == ""
    assert main_checkout(str(feature.path)) == str(feature.path)
    feature.git("worktree", "remove", "--force", main.path)
    assert feature.bd("ready") == []
    assert feature.bd("sync")["commit"] == feature.git("rev-parse", "HEAD")


def test_a_tracker_in_the_bare_directory_is_found(bare, worktrees, bd, monkeypatch):
    main, feature = worktrees
    shutil.move(main.file.parent, bare)
    shutil.rmtree(feature.file.parent)

    feature.bd("close", "a")
    main.git("checkout", FILE)

    assert main.show("a")["status"] == "closed"
    monkeypatch.chdir(main.path)
    assert "Move its folder" in (said := bd.run("sync", status=1).err) or "move the" in said


@pytest.mark.sqlite_only
@pytest.mark.parametrize("bare", ["shop.git"], indirect=True)
def test_the_trackers_that_worktrees_had_for_themselves_are_merged(worktrees, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("storage.workspace._state_folder", lambda folder: folder)
        for checkout, field in zip(worktrees, ("--notes", "--design"), strict=True):
            before.setenv("BEADS_DIR", str(checkout.file.parent))
            name = checkout.path.name
            checkout.bd("update", "a", field, name)
            checkout.bd("create", name, "--id", f"shop-{name}", "--no-auto-flush")
            with Session(Workspace(str(checkout.file.parent))).writing(export=False) as db:
                db.add("executors", id=name, night=name, pid=1, started_at=1, ended_at=2)
                run = {"id": name, "issue_id": "shop-a", "attempt": 1, "outcome": "failed"}
                db.add(
                    "runs", **run, agent="", executor_id=name, target="", started_at=1, ended_at=2
                )
            (checkout.path / ".beads/runs" / name).mkdir(parents=True)

    issue = worktrees[1].show("a")

    assert (issue["notes"], issue["design"], issue.get("comments")) == ("main", "feature", None)
    assert len(worktrees[0].bd("list")) == 4
    workspace = worktrees[1].session().workspace
    with closing(sqlite3.connect(workspace.database)) as db:
        assert sorted(db.execute("SELECT attempt, id FROM runs")) == [(1, "main"), (2, "feature")]
    assert not workspace.old_trackers
    assert Path(workspace.logs, "feature").is_dir()


def test_a_submodules_worktrees_share_its_tracker(bd, repo):
    repo.commit({FILE: line("a")})
    outer = Checkout(bd, repo).clone("outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.path, "inner")
    inner = Checkout(bd, repo, outer.path / "inner")
    inner.git("worktree", "add", "-q", repo.scratch / "linked")

    Checkout(bd, repo, repo.scratch / "linked").bd("close", "a")

    assert inner.in_file("a")["status"] == "closed"
