"""Runs by name, in the background, and steering an executor from another terminal."""

import json
import os
import signal
from contextlib import suppress

import psutil
import pytest

from executor.cluster.liveness import living
from executor.project import open_project
from executor.reports.transcript import Transcript
from storage.ledger import runs
from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    report,
    while_paused,
)
from tests.support.forked_executor import ask
from tests.support.repo import wait_until

BASH = {"type": "tool_use", "name": "Bash", "input": {"command": "make\ntest"}}
EVENTS = [
    {"type": "system", "subtype": "init", "session_id": "s"},
    {"type": "assistant", "message": {"content": [{"type": "text", "text": "Look\x1b"}, BASH]}},
    {"type": "item.completed", "item": {"changes": [{"path": "a.py"}]}},
    {"sessionUpdate": "agent_message_chunk", "content": {"text": "All "}},
    {"sessionUpdate": "agent_message_chunk", "content": {"text": "done\n"}},
]


@pytest.fixture
def launch(repo):
    """Starts `vc ... --background`, and ends whatever of it the test left running."""
    started = []

    def launch(*arguments, agent=WRITE_A_FILE, gate="true"):
        answer = repo.vc(*arguments, "--background", "--agent-command", agent, "--gate", gate)
        with suppress(psutil.NoSuchProcess):
            started.append(psutil.Process(answer["pid"]))
        return answer

    yield launch
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.terminate()


def until_all_have_ended(repo):
    wait_until(lambda: not ask(repo, living), "the executors to end")
    assert_nothing_left_behind(repo)


def test_five_launches_at_once_make_five_records_and_a_name_is_given_once(repo):
    flags = ["--background", "--agent-command", WRITE_A_FILE, "--no-gates"]
    launches = [repo.start("vc", "run", "Tidy", "--name", name, *flags) for name in "abcdee"]

    assert sorted(it.wait() for it in launches) == [0, 0, 0, 0, 0, 2]
    assert "The name e is taken" in "".join(it.stderr.read() for it in launches)
    until_all_have_ended(repo)
    assert sorted((it["name"], it["outcome"]) for it in repo.runs()) == [
        (name, "landed") for name in "abcde"
    ]
    assert len(repo.bd("list", "--all")) == 5


def test_a_stopped_run_is_parked_and_resumes_from_its_work_with_the_message(repo, launch):
    first = f"echo half > half.txt; echo Thinking; {pause(repo)}"
    agent = by_run(Tidy_1=first, Tidy_2="grep -o 'Use tabs' > heard.txt")
    run = launch("run", "Tidy up", "--name", "tidy", agent=agent)
    follower = repo.start("vc", "tail", "tidy", "-f")
    assert [follower.stdout.readline() for _ in range(2)] == ["== work\n", "Thinking\n"]
    assert [it["name"] for it in repo.vc("status")["workers"]] == ["tidy"]

    assert "vc resume tidy" in repo.run("vc", "stop", "tidy").stdout

    assert follower.stdout.read() == f"== {run['id']} ended: interrupted (stopped)\n"
    assert repo.show(run["issue"])["status"] == "blocked"
    assert repo.vc("resume", "tidy", "-m", "Use tabs")["name"] == "tidy"
    until_all_have_ended(repo)
    assert endings(repo) == [("interrupted", "stopped"), ("landed", None)]
    assert repo.git("show", "vc/landed:half.txt", "vc/landed:heard.txt") == "half\nUse tabs"


def test_stopping_one_run_leaves_the_other_and_after_current_lets_it_finish(repo, launch):
    doomed, spared, never = (repo.create(title) for title in ("Doomed", "Spared", "Never"))
    launch("execute", "--workers", "2", agent=f"{WRITE_A_FILE}; {pause(repo)}")
    with while_paused(repo):
        [run] = wait_until(lambda: repo.runs(spared) and repo.runs(doomed))
        repo.vc("stop", "--after-current")
        assert repo.vc("stop", run["id"])["still_running"] == []
    until_all_have_ended(repo)

    assert endings(repo, doomed) == [("interrupted", "stopped")]
    assert endings(repo, spared) == [("landed", None)]
    assert endings(repo, never) == []


def test_a_paused_executor_says_why_it_waits_and_goes_on_when_resumed(repo):
    repo.vc("pause")
    issue = repo.create("Tidy")
    executor = repo.start(*command_line(WRITE_A_FILE))
    assert any("Paused by Tester" in line for line in executor.stdout)
    assert "Paused by Tester" in repo.vc("status")["executors"][0]["waiting"]
    assert repo.runs() == []

    repo.vc("resume")
    wait_until(lambda: endings(repo) == [("landed", None)])
    repo.vc("stop")

    assert executor.wait() == 0
    said = repo.run("vc", "status").stdout
    assert "Stopped by Tester" in said
    assert "1 landing waiting on vc/landed" in said
    [event] = repo.vc("activity", "--issue", issue, "--kind", "run_ended")
    assert event["outcome"] == "landed"


def test_a_killed_background_run_never_looks_alive(repo, launch):
    run = launch("run", "Tidy", agent=pause(repo))
    wait_until((repo.scratch / "paused").exists)
    os.kill(run["pid"], signal.SIGKILL)
    wait_until(lambda: not ask(repo, living))

    now = repo.vc("status")
    assert (now["alive"], now["workers"], len(now["abandoned"])) == (False, [], 1)
    repo.vc("stop", run["id"])
    assert endings(repo) == [("interrupted", "crash")]
    assert_nothing_left_behind(repo)


def test_a_run_can_be_stopped_while_the_baseline_is_checked(repo, launch):
    run = launch("run", "Tidy", gate=pause(repo))
    wait_until((repo.scratch / "paused").exists)

    repo.vc("stop", run["id"])

    until_all_have_ended(repo)
    assert endings(repo) == [("interrupted", "stopped")]
    assert repo.show(run["issue"])["status"] == "blocked"


@pytest.mark.parametrize(
    ("arguments", "cause"), [([" "], "The task is empty"), (["Tidy", "--name", "a b"], "a name")]
)
def test_a_refused_launch_says_why_and_records_nothing(repo, arguments, cause):
    flags = ["--background", "--agent-command", "true", "--no-gates"]

    assert cause in repo.run("vc", "run", *arguments, *flags, status=2).stderr

    assert (repo.runs(), repo.bd("list", "--all"), ask(repo, living)) == ([], [], [])


def test_the_notify_command_hears_of_a_question_and_the_stop_and_may_fail(repo):
    heard = repo.scratch / "heard"
    repo.commit({"vc.toml": f'notify = "cat >> {heard}; exit 3"'})
    issue = repo.create("Tidy")

    done = drain(repo, report("question", "Tabs or spaces?"))

    told = [json.loads(line) for line in heard.read_text().splitlines()]
    assert [(it["kind"], it["issue"]) for it in told] == [("needs_human", issue), ("stopped", None)]
    assert "exited with status 3" in done.stdout


def test_a_notify_command_that_hangs_is_ended(repo):
    repo.commit({"vc.toml": 'notify = "sleep 300"\nnotify_timeout = "100ms"'})

    assert "which is `notify_timeout`" in drain(repo).stdout


def test_an_agent_programs_events_read_as_words_even_when_they_come_in_pieces(repo):
    project = open_project(start=repo.path)
    run = runs.Run(**dict.fromkeys(runs.Run.__dataclass_fields__) | {"id": "r-1"})
    reader, lines = Transcript(project, run), []
    content = "".join(json.dumps(event) + "\n" for event in EVENTS).encode()
    for end in [*range(0, len(content), 17), len(content)]:
        (project.logs(run.id) / "01-work.log").write_bytes(content[:end])
        lines += reader.read_on()
    project.disconnect()

    assert lines == Transcript(project, run).read_on(to_the_end=True)
    assert lines == ["== work", "Look\ufffd", "> Bash: make test", "> Edit: a.py", "All done"]
