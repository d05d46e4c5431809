"""More of the old tests: each policy, gates that mislead, red parents and the merge queue."""

import shlex

import pytest

from tests.support.executing import WRITE_A_FILE, by_run, command_line, endings
from tests.support.in_process import execute
from tests.support.old_tests import BEND, EXTEND, FILES, GATE, HELD, LANDED, control_runs, doubts
from tests.support.reviewing import APPROVE, REVISE, await_mark, lines, reviewed

pytestmark = pytest.mark.usefixtures("users_shell")

INCOMPLETE = APPROVE.replace('"approve"', '"incomplete", "remaining": [{"title": "The rest"}]')


@pytest.fixture(autouse=True)
def shop(repo):
    repo.commit(FILES)


@pytest.mark.parametrize(
    ("policy", "review", "ending"),
    [
        ("review", REVISE, HELD),
        ("review", "exit 1", HELD),
        ("review", INCOMPLETE, HELD),
        ("hold", APPROVE, HELD),
        ("allow", APPROVE, LANDED),
        ("allow", REVISE, ("failed", "rejected")),
    ],
)
def test_the_policy_and_the_review_decide(repo, policy, review, ending):
    issue = repo.create("Abolish the tax")

    guard = {"changed_tests": policy}
    reviewed(repo, BEND, gate=GATE, review=review, guard=guard, repairs=0, max_missions=1)

    assert (endings(repo, issue), lines(repo, "reviews")) == ([ending], [issue])
    assert doubts(repo.runs(issue)[0]) == ["changed_expectations"]


def test_a_supervisor_that_does_not_review_lets_nothing_in(repo):
    repo.create("Abolish the tax")
    agents = {"script": {"command": BEND}, "boss": {"command": APPROVE}}
    supervisor = {"agent": "boss", "assess": False, "review": False}

    execute(repo, gate=GATE, agents=agents, supervisor=supervisor)

    assert endings(repo) == [HELD]


def test_a_repair_that_unbends_the_test_lands_without_the_doubt(repo):
    repo.create("Say percent")
    agent = f"if [ $VC_PHASE = work ]; then {BEND}; else git checkout -q HEAD tests; {EXTEND}; fi"

    reviewed(repo, agent, gate=GATE, review=f"grep -q 20 tax && {APPROVE} || {REVISE}")

    assert (endings(repo), doubts(repo.runs()[0])) == ([LANDED], [])


def test_the_doubt_outlasts_a_repair_round_that_fails(repo):
    repo.create("Tidy")

    reviewed(repo, f"[ $VC_PHASE = work ] || exit 3; {BEND}", gate=GATE, review=REVISE)

    assert (endings(repo), doubts(repo.runs()[0])) == ([HELD], ["changed_expectations"])


@pytest.mark.parametrize(("allowed", "reviews"), [([], 1), (["tests"], 2)])
def test_an_earlier_approval_counts_only_if_it_was_shown_the_same(repo, allowed, reviews):
    issue = repo.create("Abolish the tax")
    reviewed(repo, BEND, gate=GATE, land="review", guard={"allow": allowed})
    repo.run("vc", "retry", issue)

    reviewed(repo, BEND, gate=GATE)

    assert endings(repo) == [("held", "review"), LANDED]
    assert lines(repo, "reviews") == [issue] * reviews


@pytest.mark.parametrize(
    "agent",
    [
        "echo 20 percent > tax; echo 'grep -q percent tax' > tests/percent.sh",
        "echo 'test -s tax' >> tests/tax.sh",
    ],
)
def test_a_new_test_or_a_change_to_tests_alone_pays_no_run(repo, agent):
    repo.create("Test")

    told = execute(repo, agent, GATE)

    assert (endings(repo), control_runs(told)) == ([LANDED], [])


def test_a_moved_test_does_not_meet_its_old_copy(repo):
    repo.create("Move")
    only_one = f"[ $(ls tests | wc -l) = 1 ] && {GATE}"

    told = execute(repo, "mv tests/tax.sh tests/vat.sh; echo 20 percent > tax", only_one)

    assert (endings(repo), control_runs(told)) == ([LANDED], ["test: passed"])


def test_a_linter_does_not_judge_and_a_build_serves_every_gate_that_does(repo):
    repo.create("Abolish the tax")
    runs = {"lint": "true", "build": "touch built", "unit": GATE, "smoke": "test -e built"}
    gates = [{"name": name, "run": run} for name, run in (runs | {"whole": GATE}).items()]

    told = execute(repo, BEND, gates=gates)

    ran = [line for line in control_runs(told) if "second try" not in line]
    assert ran == ["build: passed", "unit: failed", "smoke: passed", "whole: failed"]
    assert doubts(repo.runs()[0]) == ["changed_expectations"] * 2


def test_a_flake_among_the_old_tests_holds_nothing(repo):
    repo.create("Say percent")
    once = f"grep -q percent tests/tax.sh || ! grep -q percent tax || ! mkdir {repo.scratch}/flake"

    told = execute(repo, EXTEND, f"{once} || exit; {GATE}")

    assert (endings(repo), len(control_runs(told))) == ([LANDED], 2)


@pytest.mark.parametrize(
    ("agent", "ending"), [(EXTEND, LANDED), ("echo true > tests/tax.sh", HELD)]
)
def test_a_red_parent_may_be_fixed_in_the_code_but_not_unasked_in_its_test(repo, agent, ending):
    repo.commit({"tax": "0\n"})
    repo.create("Waits for a green target")

    repo.run(*command_line(agent, "--drain", "--max-missions", "1", gate=GATE), status=None)

    assert endings(repo) == [ending]


def test_a_change_that_will_be_held_leaves_the_queue_before_its_review(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.queue.LEAST_PATIENCE", 3600)
    bend, other = repo.create("Bend"), repo.create("Other")
    agent = by_run(Bend=BEND, Other=f"{await_mark(repo, 'reviews')}; {WRITE_A_FILE}")
    landed = f"git -C {repo.path} cat-file -e vc/landed:{other}.txt"
    review = by_run(APPROVE, Bend=f"until {landed}; do sleep 0.05; done; {APPROVE}")

    reviewed(repo, agent, gate=GATE, review=review, workers=2, guard={"changed_tests": "hold"})

    assert (endings(repo, bend), endings(repo, other)) == ([HELD], [LANDED])
    assert repo.git("show", "vc/landed:tax") == "20"


def test_a_change_is_not_blamed_for_what_one_ahead_of_it_breaks(repo):
    repo.commit({"rate": "1\n", "tests/rate.sh": "grep -q 1 rate\n"})
    ahead, behind = repo.create("Ahead"), repo.create("Behind")
    edit = "echo 'test -s rate' > tests/rate.sh; touch code"
    agent = by_run(Ahead="echo 2 > rate", Behind=f"{await_mark(repo, 'gating')}; {edit}")
    wait = f"touch {repo.scratch}/gating; {await_mark(repo, 'reviews')}"
    gate = f"if grep -q 2 rate && [ ! -e code ]; then {wait}; fi; {GATE}"

    reviewed(repo, agent, gate=gate, workers=2, gate_jobs=2, repairs=0)

    assert (endings(repo, ahead), endings(repo, behind)) == ([("failed", "gate")], [LANDED])
    assert doubts(repo.runs(behind)[0]) == []


@pytest.mark.parametrize(("rate", "reviews"), [(1, 1), (2, 2)])
def test_tests_that_arrive_during_the_review_judge_the_change_too(repo, rate, reviews):
    repo.commit({"rate": "1\n", "tests/is": 'grep -q "$1" "$2"\n'})
    issue = repo.create("Tidy")
    commit = f"git -C {repo.path} -c user.name=A -c user.email=a@b commit -qm Test tests"
    arrive = f"echo 'sh tests/is 1 rate' > {repo.path}/tests/rate.sh; git -C {repo.path} add tests"
    follow = f"git -C {repo.path} branch -f vc/landed main"
    first = f"mkdir {repo.scratch}/first && (unset ${{!GIT_@}}; {arrive}; {commit}; {follow})"
    review = f"if bash -c {shlex.quote(first)}; then {APPROVE}; else {REVISE}; fi"
    agent = f"echo {rate} percent > rate; echo true > tests/is"

    reviewed(repo, agent, gate=GATE, review=review, repairs=0, confine="none")

    assert lines(repo, "reviews") == [issue] * reviews
    assert endings(repo) == [LANDED if rate == 1 else HELD]


@pytest.mark.parametrize(
    ("script", "cause"), [("tests/tax.sh", "weakened_tests"), ("check.sh", "protected_path")]
)
def test_a_script_that_the_gate_names_is_judged_by_its_old_version(repo, script, cause):
    repo.commit({"check.sh": FILES["tests/tax.sh"]})
    repo.create("Tidy")

    execute(repo, f"echo 0 > tax; echo true > {script}", f"sh {script}")

    assert (endings(repo), doubts(repo.runs()[0])) == ([("held", cause)], ["changed_expectations"])


def test_on_a_remote_a_bent_test_is_held_too(repo):
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", "--template=", ".", remote)
    repo.git("remote", "add", "origin", remote)
    repo.create("Tidy")

    execute(repo, BEND, GATE, remote="origin")

    assert endings(repo) == [HELD]
    assert repo.git("show", "vc/landed:tax", cwd=remote) == "20"
