"""Silence, refused logins and calls that we end: what is charged, and what is paid for."""

import json
import shlex

import pytest

from executor.agents import login_retry
from executor.agents.silent_calls import FREE_SILENCES
from executor.errors import ExecutorError
from executor.scheduler.backoff import Backoff
from executor.scheduler.workers import WorkerPool
from tests.stories.test_agent_programs import playing, stand_in
from tests.support.executing import WRITE_A_FILE, by_run, endings
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, LOGIN = ("landed", None), ("interrupted", "login")
START = {"type": "system", "subtype": "init", "session_id": "one"}
EMPTY = {"type": "result", "subtype": "success", "is_error": False, "result": ""}
BILLED = {
    "modelUsage": {"it": {"inputTokens": 100, "outputTokens": 1}},
    "usage": {"output_tokens": 1},
}
WORKS = f'touch "$VC_ISSUE_ID"; {playing("success")}'
HANGS = "while :; do sleep 0.05 & wait; done"


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(Backoff, "_backoff", lambda _: 0)
    monkeypatch.setattr(login_retry, "FIRST_WAIT_SECONDS", 0.001)


def printing(*events):
    return shlex.join(["printf", "%s\\n", *map(json.dumps, events)])


def speech(number=1, **usage):
    content = [{"type": "text", "text": "Let me see"}]
    return {"type": "assistant", "message": {"id": number, "content": content, "usage": usage}}


def test_silence_is_free_until_it_keeps_coming_back_on_one_issue(repo, overrun):
    hangs, _ = repo.create("Hangs", "-p", "0"), repo.create("Works")
    stand_in(repo, by_run(WORKS, Hangs=f"{printing(START)}; {overrun}; exec sleep 300"))

    execute(repo, None, None, timeout="100h")

    free = [("interrupted", "environment")] * FREE_SILENCES
    assert endings(repo) == [*free, ("failed", "stalled"), LANDED]
    assert "needs-human" in repo.show(hangs)["labels"]


def test_a_wait_for_the_model_is_free_and_a_hang_after_it_has_answered_is_not(repo, overrun):
    repo.create("One")
    retry = {"type": "system", "subtype": "api_retry", "attempt": 1, "error": "rate_limit"}
    script = by_run(printing(START, retry, speech()), One_1=printing(START, speech(), retry))
    stand_in(repo, f"{script}; {overrun}; exec sleep 300")

    execute(repo, None, None, timeout="100h")

    assert endings(repo) == [("interrupted", "quota"), ("failed", "stalled")]


@pytest.mark.parametrize("tokens", [{}, BILLED], ids=["no tokens", "tokens"])
def test_an_empty_answer_charges_none_of_twenty_issues_and_sends_one_notice(repo, tokens):
    for number in range(20):
        repo.create(f"Issue {number}")
    heard = repo.scratch / "heard"
    stand_in(repo, printing(START, EMPTY | tokens), f'notify = "cat >> {heard}"')

    with pytest.raises(ExecutorError, match="login may have expired"):
        execute(repo, None, None)

    assert endings(repo) == [LOGIN]
    assert len(heard.read_text().splitlines()) == 1


def test_an_empty_answer_from_a_model_that_is_known_to_work_is_a_bad_report(repo):
    repo.create("Works", "-p", "0"), repo.create("Empty")
    stand_in(repo, by_run(WORKS, Empty=printing(START, EMPTY | BILLED)))

    execute(repo, None, None)

    assert endings(repo) == [LANDED, ("failed", "invalid_report")]


def refused(repo, times):
    tally = repo.scratch / "tally"
    return f"echo >> {tally}; [ $(wc -l < {tally}) -gt {times} ] || exit 77; {WRITE_A_FILE}"


def test_a_login_that_has_worked_is_tried_again_within_the_run(repo):
    repo.create("Works", "-p", "0"), repo.create("Refused")

    told = execute(repo, by_run(Refused=refused(repo, login_retry.RETRIES)), None)

    assert endings(repo) == [LANDED, LANDED]
    assert told.count("Trying again") == login_retry.RETRIES


@pytest.mark.parametrize(
    ("before", "workers", "calls"), [(0, 1, 1), (0, 2, 2), (1, 1, 1 + login_retry.RETRIES)]
)
def test_a_login_that_stays_refused_stops_the_executor(repo, before, workers, calls):
    for title in ["Works"] * before:
        repo.create(title, "-p", "0")
    repo.create("Refused")

    with pytest.raises(ExecutorError, match="not logged in"):
        execute(repo, by_run(Refused=refused(repo, 100)), None, workers=workers)

    assert endings(repo) == [LANDED] * before + [LOGIN]
    assert (repo.scratch / "tally").read_text() == "\n" * calls


def test_a_free_worker_leaves_an_issue_until_its_last_result_is_collected(repo, monkeypatch):
    repo.create("Refused")
    collect, ticks_since_the_end = WorkerPool.collect, []

    def two_ticks_late(pool):
        if any(run["outcome"] != "running" for run in repo.runs()):
            ticks_since_the_end.append(None)
        return collect(pool) if len(ticks_since_the_end) > 2 else ()

    monkeypatch.setattr(WorkerPool, "collect", two_ticks_late)

    with pytest.raises(ExecutorError, match="not logged in"):
        execute(repo, refused(repo, 100), None, workers=2)

    assert endings(repo) == [LOGIN]


def test_a_call_that_times_out_is_asked_for_its_cost_and_the_limit_holds(repo, overrun):
    repo.create("One")
    result = {"type": "result", "terminal_reason": "aborted_tools", "total_cost_usd": 3}
    farewell = shlex.quote(f"{printing(result)}; exit")
    stand_in(repo, f"trap {farewell} INT; {printing(START, speech())}; {overrun}; {HANGS}")

    told = execute(repo, None, None, max_attempts=3, max_cost=1)

    assert [(run["cause"], run["cost_usd"]) for run in repo.runs()] == [("timeout", 3)]
    assert "estimated" not in told


def test_the_cost_of_a_call_that_is_killed_is_estimated_and_said_to_be(repo):
    issue = repo.create("One")
    request = speech(input_tokens=100_000, cache_read_input_tokens=1_000_000)
    stand_in(
        repo, f"{printing(START, request, request, speech(2, output_tokens=4000))}; kill -9 $$"
    )

    execute(repo, None, None)

    [attempt] = repo.vc("show", issue)["attempts"]
    assert attempt["cost_usd"] == pytest.approx(0.5 + 0.5 + 0.1)
    assert "estimated" in attempt["warnings"][0]
