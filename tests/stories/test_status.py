"""What someone sees who watches the executor at work."""

import os
import pty
import select
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from executor.cli import live
from executor.reports.status import overview, status
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import WRITE_A_FILE, command_line, drain, pause, while_paused
from tests.support.forked_executor import ask
from tests.support.in_process import environment_of, open_context
from tests.support.repo import PATIENCE, wait_until

CHANGED = "ls | grep -q txt"


def doing(repo):
    now = ask(repo, status)
    return [(it["stage"], it["last_action"]) for it in now["baselines"] + now["workers"]]


@pytest.mark.parametrize(
    ("setup", "agent", "gate", "expected"),
    [
        ("PAUSE", WRITE_A_FILE, "true", ("set-up", None)),
        ("true", WRITE_A_FILE, "PAUSE", ("gates", "test")),
        ("true", f"PAUSE; {WRITE_A_FILE}", "true", ("work", None)),
        ("true", WRITE_A_FILE, f"if {CHANGED}; then PAUSE; fi", ("gates", "test")),
        ("true", "rm a.txt && { PAUSE; }; touch a.txt", f"! {CHANGED}", ("repair", None)),
    ],
)
def test_the_status_names_the_stage(repo, setup, agent, gate, expected):
    setup, agent, gate = (it.replace("PAUSE", pause(repo)) for it in (setup, agent, gate))
    config = f"[sandbox]\nsetup = '{setup}'\n[[gates]]\nname = 'test'\nrun = '{gate}'\n"
    repo.commit({"vc.toml": config})
    repo.create("One")
    executor = repo.start(*command_line(agent, "--once", gate=None))

    with while_paused(repo):
        assert doing(repo) == [expected]

    assert (executor.wait(), doing(repo)) == (0, [])


def test_a_change_behind_a_slow_gate_is_queued(repo):
    issues = {repo.create("One"), repo.create("Two")}
    gate = f"if {CHANGED}; then {pause(repo)}; fi"
    executor = repo.start(*command_line(WRITE_A_FILE, "--drain", "--workers", "2", gate=gate))

    with while_paused(repo):
        wait_until(lambda: {stage for stage, _ in doing(repo)} == {"gates", "queued"})
        wait_until(lambda: {it["issue"] for it in ask(repo, status)["queue"]} == issues)

    assert executor.wait() == 0


def test_a_terminal_gets_a_live_view_in_which_text_stays_text(repo):
    repo.create("[red]\x1b]0;x\x07")
    repo.env["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    executor = repo.start(*command_line(pause(repo)), stdout=terminal)
    os.close(terminal)

    seen = b""
    while b"0 of 1 closed, 1 running" not in seen:
        assert select.select([screen], [], [], PATIENCE)[0], "no view appears"
        assert len(seen) < 200_000, "the view never shows the run"
        seen += os.read(screen, 4096)
    executor.send_signal(signal.SIGINT)
    with suppress(OSError):  # which is how Linux says that the terminal has closed
        while more := os.read(screen, 4096):
            seen += more
    os.close(screen)

    assert executor.wait() == 130
    assert b"[red]" in seen.rpartition(b"Last action")[2]
    assert b"\x1b]0;" not in seen


def test_a_pipe_gets_plain_lines(repo):
    repo.create("One")

    output = drain(repo).stdout

    assert "Landed" in output
    assert not any(noise in output for noise in ("\x1b", "Last action", "the guard and the hooks"))


def test_a_long_gate_gives_a_sign_of_life_in_a_pipe(repo, monkeypatch, capfd):
    monkeypatch.setattr(live, "SIGN_OF_LIFE_SECONDS", 0.1)
    repo.create("One")

    with environment_of(repo), ThreadPoolExecutor() as thread:
        shift, _ = open_context(repo, gate=pause(repo))
        with live.watching(shift.project, Filter()):
            night = thread.submit(Executor(shift, Filter(), Until.DRAINED, lambda: None).run)
            with while_paused(repo):
                wait_until(lambda: "baseline Still in gates after" in capfd.readouterr().out)
            night.result()


def test_a_silent_agent_gives_a_sign_of_life_in_a_pipe(repo, monkeypatch, capfd):
    monkeypatch.setattr(live, "SIGN_OF_LIFE_SECONDS", 0.1)
    issue = repo.create("One")

    with environment_of(repo), ThreadPoolExecutor() as thread:
        shift, _ = open_context(repo, agent=f"{pause(repo)}; touch done")
        with live.watching(shift.project, Filter()):
            night = thread.submit(Executor(shift, Filter(), Until.DRAINED, lambda: None).run)
            with while_paused(repo):
                wait_until(lambda: f"{issue} Still in work after" in capfd.readouterr().out)
            night.result()


def test_a_pause_that_is_lifted_while_every_worker_is_busy_is_no_longer_given(repo):
    repo.create("One"), repo.create("Two")
    repo.start(*command_line(pause(repo), "--workers", "1"))

    def is_paused():
        return "Paused" in (ask(repo, overview)["executors"][0]["waiting"] or "")

    with while_paused(repo):
        for _ in range(2):
            repo.vc("pause")
            wait_until(is_paused)
            repo.vc("resume")
            wait_until(lambda: not is_paused())


def test_a_killed_executor_is_said_to_have_died_until_another_starts(repo):
    drain(repo)
    repo.create("One")
    executor = repo.start(*command_line(pause(repo)))
    with while_paused(repo):
        executor.kill()
        executor.wait()

    for command in ("status", "inbox", "report"):
        assert "died" in repo.run("vc", command).stdout
    assert "died" in repo.vc("status")["last_stop"]["reason"]
    assert [run["state"] for run in repo.vc("runs")] == ["abandoned"]
    drain(repo)
    assert repo.vc("status")["alerts"] == []


def test_an_executor_that_gave_up_says_why_in_the_inbox(repo):
    repo.create("One")
    drain(repo, gate="no-such-program", status=1)

    [alert] = repo.vc("report")["alerts"]

    assert alert["kind"] == "gave_up"
    assert "no-such-program" in repo.run("vc", "inbox").stdout
