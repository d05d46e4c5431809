"""Bubblewrap's mounts lead to a process that has lost its shim, its parent and its mark."""

import signal
import subprocess

import psutil
import pytest

from executor.process import orphans
from executor.process.mount_namespaces import confined_to
from tests.stories.slow.test_confinement import needs_bubblewrap
from tests.support.executing import WRITE_A_FILE
from tests.support.forked_executor import ForkedExecutor, send
from tests.support.repo import wait_until

pytestmark = needs_bubblewrap


def test_cleanup_ends_a_process_that_nothing_else_leads_to(repo, request):
    repo.create("One")
    pid = repo.scratch / "pid"
    hiding = f"(setsid env -i /bin/sh -c 'echo $$ > draft; mv draft {pid}; exec sleep 300' &)"
    agent = f"{hiding}; {WRITE_A_FILE}; touch {repo.scratch}/hidden; sleep 300"
    executor = ForkedExecutor(repo, agent, confine="required")
    request.addfinalizer(executor.close)
    wait_until(lambda: (repo.scratch / "hidden").exists() and pid.exists() and pid.read_text())
    hidden = psutil.Process(int(pid.read_text()))
    request.addfinalizer(lambda: send([hidden], signal.SIGKILL))
    family = {executor.process, *executor.process.children(recursive=True)} - {hidden}
    send(family, signal.SIGSTOP)
    send(family, signal.SIGKILL)
    executor.wait()
    assert orphans.is_running(hidden)

    repo.run("vc", "cleanup")

    assert not orphans.is_running(hidden)


@pytest.mark.parametrize(("option", "is_found"), [("--bind", True), ("--ro-bind", False)])
def test_only_a_writable_mount_makes_a_process_the_sandboxs(tmp_path, option, is_found):
    (folder := tmp_path / "a b\\c").mkdir()
    command = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        option,
        folder,
        folder,
        "sh",
        "-c",
        "echo $$; read _",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as confined:
        pid = int(confined.stdout.readline())

        assert (pid in [it.pid for it in confined_to(str(folder))]) == is_found
        assert confined_to(str(tmp_path)) == confined_to("/") == []
