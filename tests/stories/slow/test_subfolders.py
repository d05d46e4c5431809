"""Projects in subfolders of one repository, each with its tracker and vc.toml."""

import pytest

from tests.support.lines import line

SETTINGS = """\
[[gates]]
name = "test"
run = "test -e installed -a ! -e bad"

[sandbox]
setup = "touch installed"
"""


@pytest.mark.sqlite_only
def test_each_is_gated_by_its_own_file_and_protects_the_others(folder):
    folder.git("init", "-q")
    for name, issues in (("api", "abc"), ("web", "d")):
        tracker = "".join(map(line, issues))
        folder.commit({f"{name}/vc.toml": SETTINGS, f"{name}/.beads/issues.jsonl": tracker})
    api, web = folder.path / "api", folder.path / "web"
    agent = """case $VC_ISSUE_ID in
        *a) touch api/good;; *b) touch api/bad;; *c) echo >> web/vc.toml;; *d) touch web/good;;
    esac"""
    flags = ("--drain", "--max-attempts=1", "--repairs=0", "--agent-command", agent)

    for start in (api, web):
        folder.run("vc", "execute", *flags, cwd=start)
    outcomes = {run["issue"]: run["outcome"] for run in folder.vc("runs", cwd=api)}
    folder.vc("undo", "shop-a", cwd=api)
    folder.vc("accept", cwd=web)

    assert outcomes == {"shop-a": "landed", "shop-b": "failed", "shop-c": "held"}
    assert list(folder.path.glob("*/good")) == [web / "good"]


def test_a_failed_run_in_a_bare_repository_says_where_its_logs_are(repo):
    repo.git("clone", "-q", "--bare", ".", bare := repo.scratch / "shop.git")
    repo.git("worktree", "add", "-q", main := repo.scratch / "main", cwd=bare)
    repo.run("vc", "init", cwd=main)
    repo.run("bd", "create", "One", cwd=main)

    flags = ("--drain", "--no-gates", "--max-attempts", "1", "--agent-command", "false")
    said = repo.run("vc", "execute", *flags, cwd=main).stdout

    assert any((main / said.partition("Its logs are in ")[2].split()[0]).iterdir())
