"""A whole mission under strict confinement."""

import pytest

from tests.stories.slow.test_confinement import LANDED, needs_bubblewrap, titles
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
