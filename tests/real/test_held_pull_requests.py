"""Work that the guard holds under `--land pr`, whose CI would run it outside the sandbox."""

import json

from tests.real.test_pull_requests import github as github
from tests.real.test_pull_requests import night, remote
from tests.support.executing import report
from tests.support.reviewing import APPROVE, TEST


def test_work_that_the_guard_holds_is_gated_and_reviewed_but_not_published(repo, github):
    repo.commit({"test_tax.py": TEST})
    repo.git("push", "-q")
    reviewer = f"agents.boss.command = {json.dumps(APPROVE)}\n"
    settings = "supervisor = {agent = 'boss', assess = false}\nguard.changed_tests = 'hold'"
    repo.write({"vc.toml": reviewer + settings})
    issue = repo.create("Drop the tax")

    night(repo, f"rm test_tax.py; {report(summary='The tax is gone.')}")

    [run] = repo.runs()
    assert (run["outcome"], run["cause"], run["verified"]) == ("held", "weakened_tests", True)
    assert "The tax is gone." in run["detail"]
    assert "Review: approve" in run["detail"]
    assert github.pulls == []
    assert repo.git("branch", "--format=%(refname:short)", cwd=remote(repo)) == "main"

    repo.vc("approve", issue, "--land", "pr", "--gate", "true")

    assert ["The tax is gone." in pull["body"] for pull in github.pulls] == [True]
