"""A red target, a broken environment and a flaky gate are told apart."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from executor.errors import ExecutorError
from executor.scheduler.baseline import TITLE, Baseline
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import WRITE_A_FILE, by_run, endings, report, subtask
from tests.support.forked import issues_in_file
from tests.support.in_process import environment_of, execute, open_context
from tests.support.repo import wait_until

GATE = "test -e mended"


@pytest.fixture(autouse=True)
def work(repo):
    with environment_of(repo):
        yield repo.create("Work")


def filed(repo):
    return [issue for issue in issues_in_file(repo).values() if issue["title"] == TITLE]


def results(session):
    with session.reading() as db:
        return db.column("SELECT gate || ' ' || result FROM gate_results ORDER BY at")


def test_a_red_target_gets_one_issue_and_one_notice_and_a_commit_ends_the_wait(repo, work):
    shift, told = open_context(repo, gate=GATE, max_attempts=2, repairs=0, poll_interval="0.05s")
    counting = mock.patch.object(Baseline, "check", autospec=True, side_effect=Baseline.check)
    with counting as looks, ThreadPoolExecutor() as pool:
        running = pool.submit(Executor(shift, Filter(), Until.STOPPED, lambda: None).run)
        try:
            wait_until(lambda: running.done() or any("is red" in line for line in told))
            looks.reset_mock()
            wait_until(lambda: running.done() or looks.call_count > 2)
            assert repo.runs(work) == []
            repo.commit({"mended": ""})
            wait_until(lambda: running.done() or ("landed", None) in endings(repo, work))
        finally:
            shift.project.stop.requested = True
        running.result()

    [issue] = filed(repo)
    assert (issue["priority"], issue["status"]) == (0, "closed")
    assert endings(repo) == [("failed", "gate"), ("failed", "gate"), ("landed", None)]
    assert sum("is red" in line for line in told) == 1
    assert sum("Checking the gates" in line for line in told) == 2


def test_red_is_checked_ever_more_rarely_but_never_trusted_for_good(repo, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: minute * 60)
    monkeypatch.setattr("executor.scheduler.baseline.time", clock)
    shift, told = open_context(repo, gate=f"test -e {repo.scratch}/up")
    baseline, checks = Baseline(shift), []
    for minute in (0, 4, 5, 14):  # noqa: B007 - the clock reads it
        baseline.check()
        checks.append(sum("Checking" in line for line in told))
    (repo.scratch / "up").touch()
    minute = 15
    baseline.check()

    assert checks == [1, 1, 2, 2]
    assert baseline.failure is None


def test_neither_a_restart_nor_closing_the_issue_buys_more_attempts(repo):
    def stays_red():
        with pytest.raises(ExecutorError, match="is red"):
            execute(repo, "exit 1", GATE)

    stays_red()
    stays_red()
    repo.bd("close", filed(repo)[0]["id"], "--reason", "Not now")
    stays_red()

    assert len(filed(repo)) == len(repo.runs()) == 1


def test_the_subtasks_of_the_baseline_issue_come_before_other_work(repo, work):
    agent = by_run(Make_1=report("decomposed", "Split", subtask("Mend it")), Mend="touch mended")

    execute(repo, agent, GATE)

    assert [outcome for outcome, _ in endings(repo)] == ["decomposed", "landed", "landed"]
    assert repo.runs()[-1]["issue"] == work
    assert [issue["status"] for issue in filed(repo)] == ["closed"]


def test_an_open_issue_for_the_red_baseline_is_adopted(repo, work):
    mine = repo.create("Mend the build", "--labels", "baseline-failure", "--priority", "4")

    execute(repo, by_run(Mend="touch mended"), GATE)

    assert [run["issue"] for run in repo.runs()] == [mine, work]
    assert filed(repo) == []


def test_an_adopted_issue_that_is_not_ours_to_take_lets_no_other_work_through(repo):
    repo.create("Mend the build", "--labels", "baseline-failure,no-auto-claim")

    with pytest.raises(ExecutorError, match="is red"):
        execute(repo, gate=GATE)

    assert repo.runs() == []


def test_a_service_that_stops_charges_nothing_and_files_nothing(repo, work):
    down = repo.scratch / "down"
    for _start in range(2):
        with pytest.raises(ExecutorError, match="passed before"):
            execute(repo, f"touch {down}; {WRITE_A_FILE}", f"test ! -e {down}")
    down.unlink()

    execute(repo, gate=f"test ! -e {down}")

    assert endings(repo, work) == [("interrupted", "environment"), ("landed", None)]
    assert filed(repo) == []


def test_a_gate_that_needs_an_earlier_gates_output_is_not_taken_for_a_stopped_service(repo):
    test = "test -e built && test ! -e bug"
    gates = [{"name": "build", "run": "touch built"}, {"name": "test", "run": test}]

    execute(repo, "touch bug", gates=gates, repairs=0)

    assert endings(repo) == [("failed", "gate")]


def test_a_run_is_not_charged_for_a_commit_that_broke_the_base_meanwhile(repo, work):
    breaks_base = f"touch work; cd {repo.path}; touch bug; git add bug; git commit -qm Break"

    execute(
        repo, by_run(Work_1=breaks_base, Make="rm bug"), "test ! -e bug", repairs=0, confine="none"
    )

    assert endings(repo, work) == [("interrupted", "superseded"), ("landed", None)]


def test_a_gate_that_cannot_start_files_nothing(repo):
    with pytest.raises(ExecutorError, match="cannot run"):
        execute(repo, gate="no-such-program")

    assert filed(repo) == repo.runs() == []


def test_each_result_and_log_is_kept_when_a_later_gate_is_cut_off(repo, session, overrun):
    hangs = {"name": "test", "run": f"test ! -e bug || {{ echo stuck; {overrun}; sleep 600; }}"}

    execute(repo, "touch bug", gates=[{"name": "lint", "run": "echo tidy"}, hangs], repairs=0)

    assert results(session)[2:4] == ["lint passed", "test timed_out"]
    with session.reading() as db:
        logs = db.column("SELECT log FROM gate_results ORDER BY at")[2:4]
    assert [Path(log).read_text() for log in logs] == ["tidy\n", "stuck\n"]
    assert endings(repo) == [("failed", "gate")]


@pytest.mark.parametrize("stumble", ["exit 1", "{overrun}; sleep 600"])
def test_a_baseline_that_passes_on_a_second_try_is_flaky_not_red(repo, session, overrun, stumble):
    gate = f"if mkdir {repo.scratch}/tried; then {stumble.format(overrun=overrun)}; fi"

    execute(repo, gate=gate)

    assert results(session)[1:] == ["test flaky", "test passed"]
    assert filed(repo) == []


@pytest.mark.parametrize(
    ("file", "gate"),
    [
        (".env", "test -s .e*v"),
        ("local/db.ini", "test -s local/db.ini"),
        ("keys.json", 'cat "$PWD/keys".json'),
    ],
)
def test_a_missing_ignored_file_is_a_set_up_problem_that_copy_cures(repo, file, gate):
    repo.commit({".gitignore": ".env\nlocal/\n*.json\n"})
    repo.write({file: "hunter2", "other.json": ""})

    with pytest.raises(ExecutorError) as stopped:
        execute(repo, gate=gate)

    assert f'copy = ["{file}"]' in str(stopped.value)
    assert "hunter2" not in str(stopped.value)
    assert filed(repo) == repo.runs() == []
    execute(repo, gate=gate, sandbox={"copy": [file]})
    assert endings(repo) == [("landed", None)]
    assert file not in repo.git("ls-tree", "-r", "--name-only", "vc/landed")


@pytest.mark.parametrize(("file", "sandbox"), [(".env", {"copy": []}), ("out.log", {})])
def test_an_empty_copy_or_the_gates_own_output_leaves_the_baseline_red(repo, file, sandbox):
    repo.commit({".gitignore": ".env\nout.log\n"})
    repo.write({file: "mine"})

    execute(repo, by_run(Make="touch mended"), f"{GATE} > out.log", sandbox=sandbox)

    assert [issue["status"] for issue in filed(repo)] == ["closed"]
