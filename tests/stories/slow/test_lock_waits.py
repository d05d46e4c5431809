"""No holder of a lock keeps anyone waiting in silence, for ever, or after Ctrl+C."""

import os
import signal
from contextlib import contextmanager, suppress
from subprocess import TimeoutExpired

import psutil
import pytest

from executor.cluster.liveness import is_suspended
from executor.errors import ExecutorError
from storage import lock_wait
from storage.files import is_locked, locked
from storage.lock_wait import LockHeld
from tests.support.executing import WRITE_A_FILE, command_line, drain, endings, pause, while_paused
from tests.support.forked import Child
from tests.support.in_process import environment_of, execute
from tests.support.repo import wait_until

DATABASE = "the database"


def lock_file(repo, name):
    return repo.path / ".git" / "vc" / f"{name}.lock"


@contextmanager
def suspended_holder(repo, name):
    """Yields its process id."""

    def hold():
        with repo.session().writing() if name == DATABASE else locked(lock_file(repo, name)):
            os.kill(os.getpid(), signal.SIGSTOP)
        return "finished"

    child = Child(repo, hold)
    wait_until(lambda: is_suspended(child.process.pid))
    try:
        yield child.process.pid
    finally:
        psutil.Process(child.process.pid).resume()
    assert child.result() == "finished"


def await_waiting(process):
    return next(line for line in process.stderr if "Waiting for" in line)


@pytest.fixture
def impatient(repo, monkeypatch):
    """Giving up on a suspended holder is then the only way in which a wait can end."""
    monkeypatch.setattr(lock_wait, "SUSPENDED_SECONDS", 0)
    monkeypatch.setattr(lock_wait, "PATIENCE_SECONDS", 10**6)
    with environment_of(repo):
        yield


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    "name",
    [
        *("recovery", "landing", "sandboxes", "worktrees", "gate-jobs/0"),
        pytest.param(DATABASE, marks=pytest.mark.sqlite_only),
    ],
)
def test_an_executor_names_a_suspended_holder_and_gives_up_at_no_charge(repo, name):
    repo.create("Work")

    with suspended_holder(repo, name) as pid:
        with pytest.raises((ExecutorError, LockHeld), match=rf"process {pid} \(.*suspended"):
            execute(repo)
        assert name == DATABASE or is_locked(lock_file(repo, name))
    execute(repo)

    assert endings(repo) == [("landed", None)]


@pytest.mark.parametrize(
    ("command", "name", "number", "status"),
    [
        (command_line(WRITE_A_FILE), "landing", signal.SIGINT, 130),
        (["vc", "accept"], "landing", signal.SIGTERM, 143),
        (["vc", "cleanup"], DATABASE, signal.SIGINT, 130),
        (["bd", "create", "More"], DATABASE, signal.SIGINT, 130),
    ],
)
def test_a_signal_ends_the_wait_for_a_live_holder(repo, session, command, name, number, status):
    repo.create("Work")

    with session.writing() if name == DATABASE else locked(lock_file(repo, name)):
        waiter = repo.start(*command)
        assert "process " in await_waiting(waiter)
        waiter.send_signal(number)
        assert waiter.wait(lock_wait.PATIENCE_SECONDS / 2) == status

    assert "Traceback" not in waiter.stderr.read()


def test_a_signal_ends_the_waits_of_the_clean_up_and_the_work_is_kept(repo, session):
    issue = repo.create("Work")
    executor = repo.start(*command_line(f"touch first; {pause(repo)}", "--drain"))

    with while_paused(repo), session.database.transaction(write=True):
        executor.terminate()
        assert executor.wait(lock_wait.PATIENCE_SECONDS / 2) == 143
    drain(repo)

    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ["first", f"{issue}.txt"]


def test_a_second_signal_ends_a_teardown_that_hangs(repo):
    repo.write({"vc.toml": f'[sandbox]\nteardown = "{pause(repo)}"\n'})
    repo.create("Work")
    executor = repo.start(*command_line(WRITE_A_FILE))
    wait_until((repo.scratch / "paused").exists)

    def press_again():
        executor.send_signal(signal.SIGINT)
        with suppress(TimeoutExpired):  # a press that closely follows the first counts as its echo
            executor.wait(0.3)
        return executor.poll() is not None

    wait_until(press_again)

    assert executor.returncode in (130, -signal.SIGINT)  # the last press may meet Python's exit
    assert "The teardown" in executor.stdout.read()
