"""The parent's tests judge the new code, and what lands when they fail."""

import pytest

from tests.support.executing import endings
from tests.support.in_process import execute
from tests.support.old_tests import BEND, EXTEND, FILES, GATE, HELD, LANDED, control_runs, doubts
from tests.support.reviewing import APPROVE, reviewed

pytestmark = pytest.mark.usefixtures("users_shell")


def test_a_bent_test_is_held_and_a_person_lands_it(repo):
    repo.commit(FILES)
    issue = repo.create("Tidy")
    execute(repo, BEND, gates=[{"name": GATE, "run": GATE}])

    [run] = repo.runs()
    assert (endings(repo), doubts(run), run["verified"]) == ([HELD], ["changed_expectations"], True)
    assert "Wrong tax" in run["detail"]
    assert repo.git("show", f"{run['saved_ref']}:tests/tax.sh") == "grep -q 0 tax"

    repo.run("vc", "approve", issue, "--gate", GATE)

    assert endings(repo)[-1] == LANDED


def test_a_harmless_edit_of_a_test_lands_after_one_more_run(repo):
    repo.commit(FILES)
    repo.create("Say percent")

    told = execute(repo, EXTEND, GATE)

    [run] = repo.runs()
    assert (endings(repo), doubts(run), control_runs(told)) == ([LANDED], [], ["test: passed"])
    assert "the old tests pass on the new code" in run["shown"]


def test_a_reviewer_who_is_shown_the_failure_lets_it_in(repo):
    repo.commit(FILES)
    repo.create("Abolish the tax")
    seen = f"cp tests/tax.sh {repo.scratch}/seen; {APPROVE}"

    reviewed(repo, BEND, gate=GATE, review=seen)

    assert (endings(repo), doubts(repo.runs()[0])) == ([LANDED], ["changed_expectations"])
    checks = (repo.scratch / "review-prompt").read_text().partition("# Checks so far")[2]
    assert "Wrong tax" in checks
    assert "Does the issue want that?" in checks
    assert (repo.scratch / "seen").read_text() == "grep -q 0 tax\n"
