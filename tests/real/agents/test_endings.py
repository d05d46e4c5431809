"""Each way in which a real program ends without a good report."""

import os
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.agents.report import Report
from storage import times
from tests.executor.agents.support import ending_of
from tests.real.agents.scripts import query, refusal, report, shell, when
from tests.support.executing import sandbox_processes
from tests.support.repo import wait_until

LOGIN, QUOTA = ("interrupted", "login", False), ("interrupted", "quota", True)
OUTAGE, ERROR = ("interrupted", "environment", True), ("failed", "agent_error", False)
RESETS_AT = 1_900_000_000
SET_UP = ("interrupted", "environment", False)
BOTH = ("claude", "codex")


def gist(ending):
    return ending.outcome, ending.cause, ending.passes


def wrapped(kind, script):
    return shlex.join(["sh", "-c", script, kind])


@pytest.mark.parametrize(
    ("kind", "turn", "expected"),
    [
        ("claude", refusal(401), LOGIN),
        ("claude", refusal(400, message="Your credit balance is too low"), LOGIN),
        ("claude", refusal(429), QUOTA),
        ("claude", {"http": 429, "headers": {"retry-after": 3600}}, QUOTA),
        ("claude", refusal(500), OUTAGE),
        ("claude", refusal(400), ERROR),
        ("claude", refusal(400, message="prompt is too long: 9 tokens > 8 maximum"), ERROR),
        ("claude", refusal(400, message="You have reached your specified API usage limits"), QUOTA),
        ("claude", refusal(404, type="not_found_error"), SET_UP),
        ("codex", refusal(401), LOGIN),
        ("codex", refusal(429, type="insufficient_quota", code="insufficient_quota"), LOGIN),
        ("codex", refusal(429), QUOTA),
        ("codex", refusal(429, type="usage_limit_reached", resets_at=RESETS_AT), QUOTA),
        ("codex", refusal(500), OUTAGE),
        ("codex", refusal(400), ERROR),
        ("codex", refusal(403), LOGIN),
        ("codex", refusal(404, code="model_not_found"), SET_UP),
        ("opencode", refusal(401), LOGIN),
        ("opencode", refusal(429), QUOTA),
    ],
)
def test_a_refusal_by_the_service_is_told_from_a_failure(model, talk, kind, turn, expected):
    model.set_rules([when("Start", turn)])

    assert gist(ending_of(talk(kind=kind))) == expected


@pytest.mark.parametrize("kind", BOTH)
def test_a_server_that_is_down_is_an_outage(aim_at, dead_server, talk, kind):
    aim_at(dead_server)

    assert gist(ending_of(talk(kind=kind))) == OUTAGE


@pytest.mark.parametrize(
    ("kind", "key"), [("claude", "ANTHROPIC_API_KEY"), ("codex", "CODEX_SCRIPTED_KEY")]
)
def test_no_login_is_no_success(repo, talk, kind, key):
    del repo.env[key]

    assert gist(ending_of(talk(kind=kind))) == LOGIN


@pytest.mark.parametrize("kind", BOTH)
def test_a_flag_that_the_program_refuses_is_not_charged_to_the_issue(talk, kind):
    ending = ending_of(talk(kind=kind, args="--no-such-flag"))

    assert gist(ending) == SET_UP
    assert "--no-such-flag" in ending.detail


def test_claudes_subscription_limit_says_when_it_ends(repo, model, talk):
    repo.env["CLAUDE_CODE_OAUTH_TOKEN"] = repo.env.pop("ANTHROPIC_API_KEY")
    limit = {"status": "rejected", "reset": RESETS_AT, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    model.set_rules([when("Start", {"http": 429, "headers": headers})])

    ending = ending_of(talk(kind="claude"))

    assert (gist(ending), ending.until) == (QUOTA, RESETS_AT * times.SECOND)


@pytest.mark.parametrize(
    ("args", "budget", "words"), [(["--max-turns", "1"], None, "turns"), ([], 0.0001, "budget")]
)
def test_claude_stops_at_a_limit_and_its_cost_counts(repo, model, talk, args, budget, words):
    model.set_rules([when("Start", shell("true"), shell("true"), report("Too late"))])
    agent = talk({"max_run_cost": budget}, kind="claude", args=args)

    ending = ending_of(agent)

    assert gist(ending) == ERROR
    assert words in ending.detail
    assert query(repo, "SELECT cost_usd > 0 FROM agent_calls") == [(1,)]


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(
    "turn", [{"say": "All done."}, {"output": {"status": "splendid"}}], ids=["prose", "off-schema"]
)
def test_a_bad_report_is_asked_for_once_more_and_then_fails(repo, model, talk, kind, turn):
    model.set_rules([when("Start", *[turn] * 20)])

    assert ending_of(talk(kind=kind)).cause == "invalid_report"
    assert query(repo, "SELECT valid FROM agent_calls") == [(0,), (0,)]


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_program_that_gets_a_signal_has_failed(repo, model, talk, kind, number):
    pid_file = repo.scratch / "pid"
    model.set_rules([when("Start", {"hang": 600})])
    agent = talk(kind=kind, command=wrapped(kind, f'echo $$ > {pid_file}; exec "$0" "$@"'))

    with ThreadPoolExecutor() as pool:
        ending = pool.submit(ending_of, agent)
        wait_until(lambda: model.requests, "the first request")
        os.kill(int(pid_file.read_text()), number)

    assert gist(ending.result()) == ERROR


@pytest.mark.parametrize("kind", BOTH)
def test_a_program_that_stays_after_its_result_is_ended_and_believed(repo, model, talk, kind):
    model.set_rules([when("Start", shell("setsid sleep 600 > /dev/null 2>&1 &"), report("Did it"))])
    agent = talk(kind=kind, command=wrapped(kind, 'sleep 600 & "$0" "$@"; sleep 600'))

    assert agent.ask("work", "Start", Report).summary == "Did it"
    assert sandbox_processes(repo) == []


@pytest.mark.parametrize("kind", [*BOTH, "opencode"])
def test_a_program_that_never_hears_from_its_model_is_ended_uncharged(repo, model, talk, kind):
    model.set_rules([when("Start", {"hang": 600})])

    assert gist(ending_of(talk({"idle_timeout": "5s"}, kind=kind))) == OUTAGE
    assert sandbox_processes(repo) == []
