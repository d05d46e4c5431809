"""Other tests fork `vc` and `bd` from a preloaded server. That must change nothing they see."""

import os
import signal

import pytest

from tests.support.executing import WRITE_A_FILE, command_line, drain, endings
from tests.support.warm import WarmProcess

CALLS = [
    ("vc", "--help"),
    ("vc", "runs", "--json"),
    ("vc", "retry", "nö-such"),
    ("bd", "list"),
    ("bd", "show", "nö-such"),
]


@pytest.mark.parametrize("argv", CALLS, ids=" ".join)
def test_a_warm_start_answers_as_a_cold_one_does(repo, argv):
    repo.create("Café")
    warm = repo.run(*argv, status=None)
    repo.cold = True

    assert vars(repo.run(*argv, status=None)) == vars(warm)


def test_a_warm_process_has_its_own_session_and_tells_what_killed_it(repo):
    executor = repo.start(*command_line(WRITE_A_FILE, "--json"))

    assert isinstance(executor, WarmProcess)
    assert (os.getsid(executor.pid), executor.poll()) == (executor.pid, None)
    executor.kill()
    assert executor.wait() == -signal.SIGKILL


def test_work_lands_with_nothing_imported_beforehand(repo):
    repo.cold = True
    repo.run("bd", "create", "One")

    drain(repo)

    assert endings(repo) == [("landed", None)]
