"""Several workers, and several executors, landing on one target."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.cluster.liveness import is_suspended
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import (
    WRITE_A_FILE,
    between_locks,
    by_run,
    command_line,
    endings,
    pause,
)
from tests.support.in_process import execute, open_context
from tests.support.repo import wait_until

pytestmark = pytest.mark.usefixtures("users_shell")


def meeting(repo, place, count):
    """A shell command that goes on only when so many sandboxes have reached it."""
    folder = repo.scratch / place
    folder.mkdir()
    arrived = f"$(ls {folder} | wc -l)"
    return f"touch {folder}/$(basename $PWD); until [ {arrived} -ge {count} ]; do sleep 0.02; done"


def after(repo, mark):
    return f"until [ -e {repo.scratch}/{mark} ]; do sleep 0.02; done"


def test_changes_are_gated_side_by_side_once_each_as_the_trees_that_land(repo):
    for number in range(4):
        repo.create(f"Issue {number}")
    log = repo.scratch / "gated"
    gate = f"ls *.txt || exit 0; git rev-parse HEAD >> {log}; {meeting(repo, 'gates', 4)}"

    execute(repo, f"{meeting(repo, 'agents', 4)}; {WRITE_A_FILE}", gate, workers=4, gate_jobs=4)

    assert endings(repo) == [("landed", None)] * 4
    assert sorted(log.read_text().split()) == sorted(
        repo.git("rev-list", "main..vc/landed").split()
    )


def test_gate_jobs_keeps_gates_apart_and_says_when_it_is_the_bottleneck(repo):
    for number in range(2):
        repo.create(f"Issue {number}")
    database = repo.scratch / "database"
    alone = f"mkdir {database} && {after(repo, 'told')} && rmdir {database}"
    agent = f"{meeting(repo, 'agents', 2)}; {WRITE_A_FILE}"
    context, told = open_context(repo, agent, f"! ls *.txt || {{ {alone}; }}", workers=2)

    with ThreadPoolExecutor() as thread:
        night = thread.submit(Executor(context, Filter(), Until.DRAINED, lambda: None).run)
        try:
            wait_until(lambda: "--gate-jobs is what holds the workers back" in "".join(told))
        finally:
            (repo.scratch / "told").touch()
        night.result()

    assert endings(repo) == [("landed", None)] * 2
    assert "failed" not in "".join(told)


def test_a_change_behind_a_bad_one_is_stacked_again_and_not_charged(repo):
    bad, good = repo.create("Bad"), repo.create("Good")
    agent = by_run(Bad="touch bad", Good=f"{after(repo, 'bad-in-gates')}; touch good")
    gate = f"""
        test -e bad || exit 0
        if [ -e good ]; then touch {repo.scratch}/stacked; sleep 60; fi
        touch {repo.scratch}/bad-in-gates; {after(repo, "stacked")}; exit 1"""

    told = execute(repo, agent, gate, workers=2, gate_jobs=2, repairs=0)

    assert (endings(repo, bad), endings(repo, good)) == ([("failed", "gate")], [("landed", None)])
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "good"
    assert "(1m" not in told  # the gate that stood on the bad change was cut short


@pytest.mark.parametrize("resolves", [True, False])
def test_of_two_changes_to_one_line_the_second_goes_back_to_its_agent(repo, resolves):
    repo.commit({"list": "none\n"})
    repo.create("Aa")
    repo.create("Bb")
    work = f"{meeting(repo, 'agents', 2)}; echo $VC_ISSUE_ID > list"
    repair = "sed -i '/^[<=>]/d' list" if resolves else "touch beside-the-markers"
    agent = f"if [ $VC_PHASE = work ]; then {work}; else {repair}; fi"

    execute(repo, agent, workers=2, gate_jobs=2)

    landed = [run["issue"] for run in repo.runs() if run["outcome"] == "landed"]
    assert sorted(repo.git("show", "vc/landed:list").split()) == sorted(landed)
    assert len(landed) == 1 + resolves
    for run in (run for run in repo.runs() if run["outcome"] != "landed"):
        assert (run["cause"], repo.git("show", f"{run['saved_ref']}:list")) == (
            "conflict",
            run["issue"],
        )


def test_two_changes_that_break_only_together_do_not_both_land(repo):
    repo.commit({"lib.py": "def old(): pass\n", "use_none.py": ""})
    repo.create("Rename")
    repo.create("Call")
    agent = f"{meeting(repo, 'agents', 2)}\n" + by_run(
        Rename="echo 'def new(): pass' > lib.py", Call="echo 'from lib import old' > use_it.py"
    )

    gate = "for f in use_*.py; do python -B $f || exit 1; done"
    execute(repo, agent, gate, workers=2, gate_jobs=2, repairs=0)

    assert sorted(endings(repo)) == [("failed", "gate"), ("landed", None)]


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_executor_does_not_hold_up_the_queue(repo, session, fate):
    repo.write({"vc.toml": 'poll_interval = "0.2s"\ngate_jobs = 2\n'})
    stuck, free = repo.create("Stuck"), repo.create("Free")
    gate = f"test -e {stuck}.txt || exit 0; test -e {free}.txt && exit 0; {pause(repo)}"
    first = repo.start(*command_line(WRITE_A_FILE, "--drain", "--issue", stuck, gate=gate))
    wait_until((repo.scratch / "paused").exists)
    second = repo.start(*command_line(WRITE_A_FILE, "--drain", "--issue", free, gate=gate))
    next(line for line in second.stdout if "passed" in line)

    with between_locks(repo, session):
        first.send_signal(fate)
        wait_until(lambda: first.poll() is not None or is_suspended(first.pid))

    assert second.wait() == 0
    assert repo.git("diff", "--name-only", "main", "vc/landed") == f"{free}.txt"
    if fate == signal.SIGSTOP:
        (repo.scratch / "go").touch()
        first.send_signal(signal.SIGCONT)
        assert first.wait() == 0
        assert endings(repo) == [("landed", None)] * 2


def test_a_conflict_that_has_no_markers_is_not_settled_by_doing_nothing(repo):
    repo.commit({"list": "none\n"})
    repo.create("Edit")
    repo.create("Delete")
    work = f"{meeting(repo, 'agents', 2)}\n" + by_run(Edit="echo one > list", Delete="rm list")

    execute(repo, f"[ $VC_PHASE = work ] || exit 0\n{work}", workers=2)

    assert sorted(endings(repo)) == [("failed", "conflict"), ("landed", None)]
