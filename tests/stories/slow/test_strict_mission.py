"""A whole mission under strict confinement."""

import pytest

from executor.errors import ExecutorError
from tests.stories.slow.test_confinement import LANDED, needs_bubblewrap, titles, warnings_of_runs
from tests.support.executing import endings
from tests.support.in_process import execute

pytestmark = [pytest.mark.usefixtures("users_shell"), needs_bubblewrap]


def test_an_agent_that_is_a_script_in_the_home_uses_git_and_bd_and_lands(repo):
    repo.create("One")
    (repo.home / "key").write_text("dummy")
    (repo.home / "agent.sh").write_text(
        """set -e; test ! -e ~/key
        echo new > new; git add new; git commit -nqm Private; git log --format=%s > log
        bd show "$VC_ISSUE_ID" > shown; bd create Two"""
    )
    hook = repo.path / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\ntest ! -e ~/key && git diff --cached --stat && echo hooked >> new")
    hook.chmod(0o755)
    gate = "test ! -e ~/key && test ! -e ~/agent.sh && git diff --exit-code HEAD"

    said = execute(repo, "sh ~/agent.sh", gate, confine="strict", discovery={"generations": 1})

    assert endings(repo)[0] == LANDED, said
    assert repo.git("show", "vc/landed:new").split() == ["new", "hooked"]
    assert "Private" in repo.git("show", "vc/landed:log")
    assert "Two" in titles(repo)


def test_an_agents_script_that_is_out_of_sight_is_named_and_costs_no_attempt(repo):
    repo.create("One")
    (script := repo.home / "agent.sh").write_text("true")
    script.chmod(0o755)

    with pytest.raises(ExecutorError, match="cannot be started"):
        execute(repo, f"eval '{script} --fast'", confine="strict")

    assert endings(repo) == [("interrupted", "environment")]
    assert f'readable = ["{script}"]' in warnings_of_runs(repo.session())
