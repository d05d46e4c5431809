"""A command's whole tree ends with it, and its output takes bounded room."""

import os
import signal
import subprocess
import tracemalloc

import psutil
import pytest

from executor.concurrency.cancel import CancelToken
from executor.process import orphans, output
from executor.process.running import Command, KillReason, run
from tests.support.repo import wait_until

ESCAPES = (
    "sh -c 'echo $$ >> pids; exec sleep 300' &",
    "(setsid sh -c 'echo $$ >> pids; exec sleep 300' &)",
    "(setsid env -i /bin/sh -c 'echo $$ >> pids; cd /; exec sleep 300' &)",
    """sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 300' &""",
)
SCATTER = "\n".join(
    [": > pids", *ESCAPES, f"until [ $(wc -l < pids) = {len(ESCAPES)} ]; do sleep 0.02; done"]
)


def shell(folder, script, timeout=100):
    return Command(["/bin/sh", "-c", script], folder, {"PATH": os.defpath}, folder / "log", timeout)


class StopsWhenTold:
    finished = False

    def __init__(self):
        self.stop = CancelToken()

    def on_line(self, line):
        self.stop.requested |= line == b"stop"


@pytest.mark.parametrize(
    ("then", "cut"),
    [
        ("exit 0", None),
        ("echo stop; sleep 300", KillReason.STOPPED),
        ("kill -STOP $PPID; echo stop; sleep 300", KillReason.STOPPED),
    ],
    ids=["it exits", "it is stopped", "it has frozen its shim"],
)
def test_no_descendant_survives(tmp_path, then, cut):
    listener = StopsWhenTold()

    ended = run(shell(tmp_path, f"{SCATTER}\n{then}"), listener.stop, listener)

    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    assert (ended.cut, len(pids)) == (cut, len(ESCAPES))
    assert not any(map(psutil.pid_exists, pids))


def test_a_command_is_asked_before_it_is_killed(tmp_path):
    listener = StopsWhenTold()
    script = "trap 'touch asked; exit 5' TERM; echo stop; while :; do sleep 0.02; done"

    ended = run(shell(tmp_path, script), listener.stop, listener)

    assert (ended.status, (tmp_path / "asked").exists()) == (5, True)


def test_a_flood_keeps_its_start_and_its_end_and_fills_neither_disk_nor_memory(tmp_path):
    flood = 200 << 20
    tracemalloc.start()
    try:
        ended = run(
            shell(tmp_path, f"echo start; head -c {flood} /dev/zero; echo end"), CancelToken()
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    log = (tmp_path / "log").read_bytes()
    assert (log[:6], log[-4:], ended.output_bytes) == (b"start\n", b"end\n", flood + 10)
    assert len(log) < output.MAX_LOG_BYTES + output.KEPT_END_BYTES + 100
    assert peak < 4 << 20


def test_with_no_shim_the_mark_still_leads_to_a_child_that_cleared_its_environment(tmp_path):
    script = "env -i /bin/sh -c 'echo $$ > draft; mv draft pid; exec sleep 300' & wait"
    marked = {"PATH": os.defpath, orphans.MARK: str(tmp_path)}
    with subprocess.Popen(["/bin/sh", "-c", script], cwd=tmp_path, env=marked) as parent:
        wait_until((tmp_path / "pid").exists)
        child = psutil.Process(int((tmp_path / "pid").read_text()))

        assert orphans.kill_orphans(str(tmp_path)) >= 2

    assert not orphans.is_running(child)
    assert parent.returncode in (0, -signal.SIGTERM)
