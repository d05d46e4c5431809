"""Pinning in whole runs: what it finds, what it costs, and what happens when it is cut short."""

import os
import signal
import sys

import pytest

from tests.support.executing import by_run, command_line, drain, endings, pause
from tests.support.in_process import execute
from tests.support.repo import wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

FILES = {
    "tax.sh": "tax() {\n  echo 20\n}\n",
    "fee.sh": "fee() {\n  echo 1\n}\n",
    "tests/old.sh": ". ./tax.sh; . ./fee.sh\n",
}
GATE = "cat tests/*.sh | sh -e"
TAX = "sed -i s/20/25/ tax.sh; echo '[ $(tax) = 25 ]' > tests/taxed.sh"
FEE = "sed -i s/1/2/ fee.sh"
UNPINNED_FEE = ["the gates pass without the change to fee.sh:2"]


@pytest.fixture(autouse=True)
def shop(repo):
    repo.commit(FILES)


def unpinned(run):
    return [doubt["detail"] for doubt in run["doubts"] if doubt["kind"] == "unpinned"]


def shown(run):
    return "".join(line for line in run["shown"] if line.startswith("took out"))


def controls(repo):
    rows = repo.sql("SELECT control FROM gate_results WHERE control LIKE 'without %' ORDER BY id")
    return [control for (control,) in rows]


def pausing_without_the_tax(repo):
    """Return a gate that pauses only on the commit that has the test of the tax, but no tax."""
    return f"if [ -e tests/taxed.sh ] && grep -q 20 tax.sh; then {pause(repo)}; fi; {GATE}"


@pytest.mark.parametrize(("land", "outcome"), [("commit", "landed"), ("review", "held")])
def test_the_untested_file_is_named_and_the_change_is_delivered_whole(repo, land, outcome):
    repo.create("Raise both")

    execute(repo, f"{TAX}; {FEE}", GATE, land=land)

    [run] = repo.runs()
    assert (run["outcome"], unpinned(run)) == (outcome, UNPINNED_FEE)
    assert controls(repo) == ["without fee.sh:2"]
    assert "echo 2" in repo.git("show", f"{run['saved_ref'] or 'vc/landed'}:fee.sh")


def test_the_budget_is_kept_and_what_was_tried_is_said(repo):
    repo.create("Raise both")

    agent = f"{TAX}; {FEE}; echo '[ $(fee) = 2 ]' > tests/paid.sh"
    execute(repo, agent, GATE, guard={"pinning_runs": 1})

    [run] = repo.runs()
    assert (unpinned(run), len(controls(repo))) == ([], 1)
    assert shown(run) == "took out 1 of 2 parts of the change: the tests fail without it"


@pytest.mark.parametrize(
    ("kind", "agent", "runs", "doubts"),
    [
        ("task", FEE, [], UNPINNED_FEE),
        ("task", "echo '# In percent.' >> tax.sh; echo Hi > README.md", [], []),
        ("bug", f"{TAX}; echo Fixed > CHANGELOG.md", ["without the fix"], []),
    ],
)
def test_no_run_is_paid_for_what_is_known(repo, kind, agent, runs, doubts):
    repo.create("Change it", "-t", kind)

    execute(repo, agent, GATE)

    assert (controls(repo), unpinned(repo.runs()[0])) == (runs, doubts)


def test_a_repository_with_no_tests_pays_nothing(repo):
    repo.git("rm", "tests/old.sh")
    repo.commit({})
    repo.create("Raise the fee")

    execute(repo, FEE, "sh -n fee.sh")

    [run] = repo.runs()
    assert (controls(repo), unpinned(run), shown(run)) == ([], [], "")


def test_an_error_on_import_shows_nothing_and_is_no_doubt(repo):
    repo.commit({"rates.py": "", "test_old.py": "def test_old():\n    pass\n"})
    repo.create("Add a rate")

    test = r"from rates import RATE\ndef test_rate():\n    assert RATE\n"
    agent = f"echo 'RATE = 1' > rates.py; printf '{test}' > test_rate.py"
    execute(repo, agent, f"{sys.executable} -m pytest -q")

    [run] = repo.runs()
    assert unpinned(run) == []
    assert shown(run).endswith("do not build or finish, which shows nothing")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_landing_whose_pinning_is_cut_short_stays_landed_and_in_doubt(repo, ending):
    issue = repo.create("Raise the tax")
    executor = repo.start(*command_line(TAX, "--drain", gate=pausing_without_the_tax(repo)))
    wait_until((repo.scratch / "paused").exists, "the pinning")
    assert "25" in repo.git("show", "vc/landed:tax.sh")

    os.kill(executor.pid, ending)
    executor.communicate()
    drain(repo, "exit 1", gate=GATE)

    [run] = repo.runs()
    assert (run["outcome"], repo.show(issue)["status"]) == ("landed", "closed")
    assert "has not finished" in unpinned(run)[0]
    assert not shown(run)


def test_pinning_gives_its_gate_job_to_the_merge_queue_and_starts_again(repo):
    first = repo.create("Tax")
    repo.create("Fee")
    after_the_pause = f"until [ -e {repo.scratch}/paused ]; do sleep 0.02; done; {FEE}"
    agent = by_run(Tax=TAX, Fee=after_the_pause)
    flags = "--drain", "--workers", "2", "--gate-jobs", "1"
    executor = repo.start(*command_line(agent, *flags, gate=pausing_without_the_tax(repo)))

    wait_until(lambda: ("landed", None) in endings(repo), "the second change to land")
    assert endings(repo, first) == [("running", None)]
    (repo.scratch / "go").touch()
    executor.communicate()

    [run] = repo.runs(first)
    assert (run["outcome"], unpinned(run), len(controls(repo))) == ("landed", [], 1)
    assert shown(run) == "took out 1 of 1 part of the change: the tests fail without it"
