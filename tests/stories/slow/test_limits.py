"""Money, missions, the clock, the disk, the quota and the circuit breaker."""

import json
import time

import pytest

from executor.outcome import out_of_quota
from executor.scheduler import limits
from executor.scheduler.backoff import QUOTA_MARGIN, Backoff
from storage import times
from tests.support.executing import (
    WRITE_A_FILE,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    report,
)
from tests.support.in_process import environment_of, execute, open_context
from tests.support.repo import PATIENCE, wait_until

THREE_DOLLARS = f"{WRITE_A_FILE}; {report(cost_usd=3)}"


@pytest.fixture(autouse=True)
def _backlog(repo):
    with environment_of(repo):
        for title in ("Aa", "Bb", "Cc", "Dd", "Ee", "Ff"):
            repo.create(title)
        yield


def until_told(executor, words):
    deadline = time.monotonic() + PATIENCE
    while words not in json.loads(executor.stdout.readline() or "{}").get("message", ""):
        assert executor.poll() is None, f"it ended without saying {words!r}"
        assert time.monotonic() < deadline, f"gave up waiting for {words!r}"


def test_failed_runs_and_supervision_count_towards_the_cost(repo):
    boss = """echo '{"verdict": "proceed", "summary": "Fine", "confidence": 1, "cost_usd": 1}'"""
    agents = {
        "script": {"command": f"{report(cost_usd=2)}; exit 1"},
        "boss": {"command": f"{boss} > $VC_REPORT_FILE"},
    }

    told = execute(repo, agents=agents, supervisor={"agent": "boss"}, max_cost=5)

    assert [run["cost_usd"] for run in repo.runs()] == [3, 3]
    assert "Spent $6.00, and the limit is $5.00" in told


def test_a_restart_goes_on_counting_after_a_crash_but_not_after_a_clean_end(repo):
    agent = by_run(THREE_DOLLARS, Bb_1=pause(repo))
    executor = repo.start(*command_line(agent, "--drain", "--max-cost", "5"))
    wait_until((repo.scratch / "paused").exists)
    executor.kill()
    executor.wait()

    drain(repo, agent, "--max-cost", "5")
    assert [outcome for outcome, _ in endings(repo)] == ["landed", "interrupted", "landed"]

    execute(repo, agent, max_missions=2)
    assert len(repo.runs()) == 5


def test_the_daily_cap_covers_every_start(repo):
    for _ in range(2):
        told = execute(repo, THREE_DOLLARS, max_daily_cost=7)

    assert len(repo.runs()) == 3
    assert "max_daily_cost" in told


def test_until_means_the_next_such_time(repo):
    an_hour_ago = time.strftime("%H:%M", time.localtime(time.time() - 3600))
    execute(repo, until=an_hour_ago, max_missions=1)
    assert len(repo.runs()) == 1

    project = open_context(repo, until=an_hour_ago)[0].project
    with project.writing() as db:
        started = times.now() - 2 * times.HOUR
        db.add(
            "executors",
            id=project.executor_id,
            night=project.executor_id,
            pid=1,
            started_at=started,
        )
    assert limits.limit_reached(project) == f"It is past {an_hour_ago}."


def test_claiming_pauses_while_the_disk_is_nearly_full(repo):
    repo.write({"vc.toml": "min_free_mb = 1_000_000_000\n"})
    executor = repo.start(*command_line(WRITE_A_FILE, "--drain", "--json"))

    until_told(executor, "nearly full")

    assert (executor.poll(), repo.runs()) == (None, [])


def test_on_quota_the_whole_executor_waits_and_charges_nothing(repo):
    executor = repo.start(*command_line("exit 75", "--drain", "--json", "--max-attempts", "1"))

    until_told(executor, "Waiting until")

    assert endings(repo) == [("interrupted", "quota")]
    assert [issue["status"] for issue in repo.bd("list")] == ["open"] * 6


def test_the_wait_for_a_quota_lasts_until_its_reset(monkeypatch):
    pacing, reset = Backoff(patient=False), times.now() + 5 * times.HOUR

    pacing.record(out_of_quota("Used up", reset))

    monkeypatch.setattr(times, "now", lambda: reset - 1)
    assert pacing.reason_to_wait() is not None
    monkeypatch.setattr(times, "now", lambda: reset + QUOTA_MARGIN)
    assert pacing.reason_to_wait() is None


def test_the_breaker_ends_a_drain_after_five_failures_on_three_issues(repo):
    assert "circuit breaker" in drain(repo, "exit 1", status=1).stderr

    assert len(repo.runs()) == 7


def test_an_open_breaker_cools_down_probes_and_closes(repo):
    repo.write({"vc.toml": 'breaker_cooldown = "1s"\npoll_interval = "0.1s"\nmax_attempts = 1\n'})
    executor = repo.start(*command_line(by_run("exit 1", Ff=WRITE_A_FILE), "--json"))

    until_told(executor, "One run will try again")
    until_told(executor, "Waiting for new work")

    *_, last_failure, probe = repo.runs()
    assert probe["outcome"] == "landed"
    assert times.parse(probe["started_at"]) - times.parse(last_failure["ended_at"]) >= times.SECOND


def test_the_machine_is_kept_awake_only_while_there_is_work(repo):
    log = repo.scratch / "awake"
    repo.write({"bin/inhibit.sh": f"#!/bin/sh\necho held >> {log}; cat; echo freed >> {log}\n"})
    (repo.path / "bin/caffeinate").symlink_to("inhibit.sh")
    repo.env["PATH"] += f":{repo.path}/bin"

    executor = repo.start(*command_line(WRITE_A_FILE, "--json"))
    until_told(executor, "Waiting for new work")

    assert log.read_text().split() == ["held", "freed"]


def test_a_run_that_has_spent_its_own_cap_gets_no_repair_round(repo):
    agent = f"touch bad; {report(cost_usd=3)}"

    execute(repo, agent, "test ! -e bad", max_run_cost=5, repairs=5, max_missions=1)

    [run] = repo.runs()
    assert (run["outcome"], run["cost_usd"], "max_run_cost" in run["detail"]) == ("failed", 6, True)


def test_the_start_up_says_when_the_base_is_behind_its_upstream(repo):
    repo.git("branch", "upstream", repo.commit({"new": ""}))
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("branch", "--set-upstream-to", "upstream")

    banner = repo.run(*command_line("true", "--dry-run", "--max-cost", "$5")).stdout

    assert "1 commit behind its upstream" in banner
    assert "$5 in all, $50 a day" in banner
