"""A real WebSocket client, a real server and a real executor."""

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.executor.web.dashboard import Dashboard, hear, hear_until, say
from tests.support.executing import WRITE_A_FILE, command_line, drain, pause, report, while_paused


def types(messages):
    return [message["type"] for message in messages]


def test_a_task_goes_ahead_of_the_backlog_and_is_followed_across_a_reconnection(repo):
    repo.create("An older chore", "-p", "1")
    dashboard = Dashboard(repo)
    with dashboard.socket() as socket:
        assert say(socket, type="init")["type"] == "initialized"
        accepted = say(socket, type="task", content="Add a file\n$(touch x) <b>now</b>")
        assert (accepted["type"], accepted["executor_running"]) == ("accepted", False)
        assert "vc execute" in accepted["message"]
        repo.start(*command_line(f"{pause(repo)}; {WRITE_A_FILE}", "--once"))
        before = hear_until(socket, "agent_start")

    with dashboard.socket() as socket:
        with while_paused(repo):
            resumed = say(socket, type="init", after=before[-1]["event_id"])
            assert (resumed["issues"], resumed["executor_running"]) == ([accepted["issue"]], True)
        *events, result = before + hear_until(socket, "result")
        assert say(socket, type="init")["issues"] == []

    milestones = [kind for kind in types(events) if kind != "progress"]
    assert (events[0]["type"], milestones) == ("progress", ["agent_start", "agent_complete"])
    ids = [event["event_id"] for event in events]
    assert ids == sorted(set(ids))
    assert (result["success"], result["run"]["outcome"]) == (True, "landed")
    assert repo.git("show", f"vc/landed:{accepted['issue']}.txt") == accepted["issue"]
    assert repo.show(accepted["issue"])["description"].endswith("$(touch x) <b>now</b>")


def test_a_client_that_was_away_gets_one_result_however_its_tasks_ended(repo):
    dashboard = Dashboard(repo)
    with dashboard.socket() as socket:
        say(socket, type="init")
        asked = say(socket, type="message", content="Choose a colour")
        socket.send('{"type": "task", "content": "Never mind"}')
        dropped = hear_until(socket, "accepted")[-1]
    repo.bd("close", dropped["issue"])
    drain(repo, report("question", "Red or blue?"))

    with dashboard.socket() as socket:
        say(socket, type="init", after=0, issues=[asked["issue"], dropped["issue"]])
        heard = hear_until(socket, "result") + hear_until(socket, "result")
        assert say(socket, type="init")["type"] == "initialized"

    results = {it["issue"]: (it["status"], it["success"]) for it in heard[-2:]}
    assert results == {asked["issue"]: ("parked", False), dropped["issue"]: ("closed", False)}
    assert types(heard).count("agent_start") == types(heard).count("agent_complete") == 1
    assert "Red or blue?" in [it["message"] for it in heard[-2:]]


def test_no_message_goes_unanswered_and_each_is_logged_without_the_token(repo):
    dashboard = Dashboard(repo)
    with dashboard.socket() as socket:
        assert "before `init`" in say(socket, type="task", content="Too early")["message"]
        assert "nowhere-1" in say(socket, type="init", issues=["nowhere-1"])["message"]
        say(socket, type="init")
        for bad in ("{", "[]", "{}", b"\xff", '{"type": "task"}', "[" * 5000):
            socket.send(bad)
            assert hear(socket)["type"] == "error"
        assert "'init'" in say(socket, type=dashboard.token)["message"]
        assert "empty" in say(socket, type="task", content=" \n")["message"]
        assert "too long" in say(socket, type="task", content="x" * 70_000)["message"]
        with pytest.raises(ConnectionClosedError):
            say(socket, type="task", content="x" * 2_000_000)

    log = dashboard.log()
    assert (log.count("received"), log.count("sent"), log.count("handling")) == (12, 12, 4)
    assert dashboard.token not in log
    assert repo.bd("list") == []
