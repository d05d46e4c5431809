"""The real programs, with a model that has the habits of real ones."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.agents import login_retry
from executor.agents.report import Report
from executor.process import running
from tests.executor.agents.support import ending_of
from tests.real.agents.scripts import SUPERVISION, query, read, refusal, report, shell, when
from tests.support.repo import wait_until

PRICES = {"input": 10, "cached_input": 1, "output": 50}
USAGE = "SELECT input_tokens, output_tokens, cost_usd FROM agent_calls"


def priced(kind):
    return {"kind": kind, "prices": None if kind == "claude" else PRICES}


@pytest.fixture
def time_out_when(monkeypatch):
    """Give a function that lets a call's time run out on a signal, however slow the machine."""

    def arrange(condition):
        awake = running.AwakeClock.read
        monkeypatch.setattr(running.AwakeClock, "read", lambda it: awake(it) + 1000 * condition())

    return arrange


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode"])
@pytest.mark.usefixtures("never_given_up_on")
def test_forty_reads_are_work_and_cached_tokens_count_once(repo, model, talk, kind):
    repo.commit({"long.txt": "line\n" * 30} | {f"{n}.txt": "alike\n" for n in range(20)})
    agent = talk(**priced(kind))
    files = [read(agent.folder / f"{n}.txt") for n in range(20)]
    pages = [read(agent.folder / "long.txt", line) for line in range(1, 21)]
    edit = shell("echo done > notes")
    turns = [turn | {"cached": 900} for turn in (*files, *pages, edit, report("Read it all"))]
    model.set_rules([when("Start", *turns)])

    assert agent.ask("work", "Start", Report).summary == "Read it all"

    requests = 1 if kind == "opencode" else len(turns)  # it counts only the last
    [(read_in_all, written, cost)] = query(repo, USAGE)
    assert (read_in_all, written) == (1000 * requests, 20 * requests)
    assert kind == "claude" or cost == pytest.approx(0.0029 * requests)


@pytest.mark.parametrize("kind", ["claude", "gemini", "opencode"])
def test_a_program_that_is_waiting_out_a_429_when_time_runs_out_is_not_charged(
    repo, model, talk, time_out_when, kind
):
    del repo.env["CLAUDE_CODE_MAX_RETRIES"]
    too_many = {"http": 429, "error": {"code": 429}, "headers": {"retry-after": 50}}
    model.set_rules([when("Start", shell("true"), too_many)])
    logs = repo.path / ".beads" / "runs"
    time_out_when(lambda: any("retry" in it.read_text().lower() for it in logs.rglob("*.log")))

    ending = ending_of(talk(kind=kind))

    assert (ending.outcome, ending.cause, ending.passes) == ("interrupted", "quota", True)


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode"])
def test_a_call_that_we_end_is_paid_for(repo, model, talk, time_out_when, kind):
    agent = talk(**priced(kind), model="scripted/priced" if kind == "opencode" else None)
    model.set_rules([when("Start", shell("true"), shell("touch busy; sleep 300"))])
    time_out_when((agent.folder / "busy").exists)

    assert ending_of(agent).cause == "timeout"

    [(_, written, cost)] = query(repo, USAGE)
    assert cost > 0
    assert kind != "claude" or written == 40  # its own figure, and no estimate


def test_claude_reads_outside_its_worktree_and_what_it_is_denied_is_shown(repo, model):
    repo.write({"../library.py": "ANSWER = 42\n"})
    issue, look = repo.create("Set the registry"), read(repo.scratch / "library.py")
    npmrc = {"tool": "Write", "input": {"file_path": ".npmrc", "content": "x"}}
    assess, review = SUPERVISION
    work = when("Set the", look, npmrc, shell("echo x > $TMPDIR/x; touch new"), report("Tried"))
    model.set_rules([when(assess["match"], look, *assess["turns"]), review, work])

    output = repo.run("vc", "execute", "--once", "--agent", "claude", "--gate", "true").stdout

    after_looking = [model.requests[number]["body"]["messages"] for number in (1, 3)]
    assert all("ANSWER = 42" in json.dumps(messages) for messages in after_looking)
    assert repo.vc("show", issue)["attempts"][0]["permission_denials"] == ["Write: .npmrc"]
    assert "denied permission for Write" in output
    assert "denied permission for Write" in repo.run("vc", "show", issue).stdout


def test_opencode_as_a_supervisor_reads_outside_its_worktree(repo, model, talk):
    repo.write({"../library.py": "ANSWER = 42\n"})
    model.set_rules([when("Look", read(repo.scratch / "library.py"), report("Seen"))])

    talk(kind="opencode").consult("review", "Look", Report)

    assert "ANSWER = 42" in json.dumps(model.requests[-1]["body"])


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_passing_401_after_an_answer_is_waited_out(repo, model, talk, monkeypatch, kind):
    monkeypatch.setattr(login_retry, "FIRST_WAIT_SECONDS", 0.5)
    agent = talk(kind=kind)
    model.set_rules([when("Start", report("First")), when("Go on", refusal(401))])
    agent.ask("work", "Start", Report)

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(agent.ask, "repair", "Go on", Report)
        wait_until(lambda: len(query(repo, USAGE)) > 1, "the refused call")
        model.set_rules([when("Go on", report("Second"))])

    assert answer.result().summary == "Second"


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_an_empty_answer_is_taken_for_an_expired_login(model, talk, kind):
    model.set_rules([when("Start", {"say": ""})])

    assert ending_of(talk(kind=kind)).cause == "login"
