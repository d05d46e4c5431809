"""An agent's `bd` is given no URL, and reads the clone's own files."""

import json
import shutil

import pytest

from storage.location import VARIABLE
from storage.sandbox_marker import SandboxInfo


@pytest.mark.parametrize("confined", [False, True], ids=["unconfined", "read-only mount"])
def test_an_agent_reads_and_proposes_without_the_server(url, bd, repo, postgres, confined):
    bwrap = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", repo.path, repo.path] * confined
    if confined and (not shutil.which("bwrap") or repo.run(*bwrap, "true", status=None).returncode):
        pytest.skip("bubblewrap cannot run here")
    bd.create("a", "-d", "The till jams")
    worktree, proposals = repo.scratch / "sandbox/work", repo.scratch / "sandbox/proposals"
    worktree.mkdir(parents=True)
    tracker = str(repo.issue_file.parent)
    SandboxInfo("worker", str(worktree), tracker, "shop-a", str(proposals)).write(worktree.parent)
    del repo.env[VARIABLE]
    postgres.stop()

    def agents_bd(*words):
        return json.loads(repo.run(*bwrap, "bd", *words, "--json", cwd=worktree).stdout)

    assert [issue["id"] for issue in agents_bd("search", "jams")] == ["shop-a"]
    assert agents_bd("create", "Oil it")["id"].startswith("shop-")
    assert "Oil it" in proposals.read_text()
