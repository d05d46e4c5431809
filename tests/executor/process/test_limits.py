"""A command that passes a limit is ended, and told why. Each runaway here stops by itself."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from executor.concurrency.cancel import CancelToken
from executor.configuration.settings import Settings
from executor.process import orphans
from executor.process.running import Command, run
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.disk import DiskWatch
from executor.sandbox.limits import watch
from executor.sandbox.limits.amounts import Limits, limits_for
from executor.sandbox.limits.kernel import with_capped_forks
from executor.sandbox.limits.watch import run_within
from executor.sandbox.record import Record
from tests.support.repo import PATIENCE

needs_bubblewrap = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def python(code):
    return [sys.executable, "-c", f"import mmap, os, threading, time\n{code}"]


def awaiting(name):
    return f"while not os.path.exists({name!r}): time.sleep(0.02)"


def command(argv, folder, name="log"):
    variables = {"PATH": "/usr/bin:/bin", orphans.MARK: str(folder / name)}
    return Command(argv, folder, variables, folder / name, timeout=PATIENCE)


def within(limits, argv, folder, name="log"):
    return run_within(limits, command(argv, folder, name), CancelToken())


def test_processes_that_pass_the_memory_limit_together_fail_and_a_neighbour_does_not(tmp_path):
    greedy = python(
        f"{awaiting('ready')}\nos.fork(); os.fork(); held = b'x' * 40_000_000; time.sleep(300)"
    )
    modest = python(f"held = b'x' * 40_000_000; os.mkdir('ready')\n{awaiting('go')}")

    with ThreadPoolExecutor() as pool:
        start = partial(pool.submit, within, Limits(memory_mb=100))
        first, second = start(greedy, tmp_path), start(modest, tmp_path, "other")
        first.add_done_callback(lambda _: (tmp_path / "go").touch())

    ended = first.result()
    assert (ended.status, ended.cut, second.result().status) == (1, None, 0)
    assert "To allow more than 100 MB, set `max_memory_mb` under [sandbox]." in ended.runaway
    assert ended.runaway in (tmp_path / "log").read_text()
    assert str(tmp_path / "log") not in orphans.by_mark()


@on_linux
def test_shared_pages_count_once_and_memory_that_is_only_reserved_not_at_all(tmp_path, monkeypatch):
    code = "held = b'x' * 50_000_000; reserved = mmap.mmap(-1, 1 << 30); os.fork(); os.fork()"
    sharers = python(f"{code}; os.mkdir(f'{{os.getpid()}}.ready')\n{awaiting('looked')}")
    look = watch._Watch._look

    def once_while_all_are_there(*arguments):  # a process's share changes as others come and go
        if len(list(tmp_path.glob("*.ready"))) == 4 and not (tmp_path / "looked").exists():
            look(*arguments)
            (tmp_path / "looked").touch()

    monkeypatch.setattr(watch._Watch, "_look", once_while_all_are_there)

    assert within(Limits(memory_mb=100), sharers, tmp_path).status == 0


@needs_bubblewrap
def test_files_in_a_tmpfs_of_its_own_count_as_memory(tmp_path):
    (folder := tmp_path / "in mémory").mkdir()
    confined = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--tmpfs", str(folder)]
    script = 'head -c 60000000 /dev/zero > "$0/big"; sleep 60'

    ended = within(Limits(memory_mb=50), [*confined, "sh", "-c", script, str(folder)], tmp_path)

    assert "mostly for files" in ended.runaway


@pytest.mark.parametrize(
    "argv",
    [
        ["sh", "-c", "for i in $(seq 40); do sleep 60 & done; wait"],
        python("for _ in range(40): threading.Thread(target=time.sleep, args=[60]).start()"),
    ],
    ids=["processes", "threads"],
)
def test_too_many_are_ended(tmp_path, argv):
    ended = within(Limits(processes=20), argv, tmp_path)

    assert "To allow more than 20, set `max_processes`" in ended.runaway
    assert str(tmp_path / "log") not in orphans.by_mark()


@on_linux
def test_a_machine_out_of_memory_would_kill_the_command_first(tmp_path):
    within(Limits(memory_mb=100), ["cat", "/proc/self/oom_score_adj"], tmp_path)

    assert (tmp_path / "log").read_text() == "1000\n"


@needs_bubblewrap
def test_the_kernel_is_told_to_refuse_forks_at_twice_the_limit(tmp_path):
    show = python("import resource; print(resource.getrlimit(resource.RLIMIT_NPROC))")

    run(command(with_capped_forks(show, Limits(processes=500)), tmp_path), CancelToken())

    assert (tmp_path / "log").read_text() == "(1000, 1000)\n"


def test_past_the_disk_limit_the_largest_files_go_and_the_edits_stay(tmp_path, monkeypatch):
    record = Record("one", str(tmp_path / "one"))
    record.worktree.mkdir(parents=True)
    usage = shutil.disk_usage(tmp_path)

    def undisturbed(_):  # by other tests, which free space on the same disk
        used = sum(file.stat().st_size for file in record.worktree.iterdir())
        return usage._replace(free=usage.free - used)

    monkeypatch.setattr(shutil, "disk_usage", undisturbed)
    script = "cd one/vc-one; echo edit > code.py; head -c 9000000 /dev/zero > big; sleep 60"
    writer = command(["sh", "-c", script], tmp_path)

    ended = DiskWatch(Settings(), record, list, 5).run(
        partial(run, writer), CancelToken(), writer.log
    )

    assert "with big (" in ended.runaway
    assert "To allow more than 5 MB, set `max_disk_mb`" in ended.runaway
    assert [file.name for file in record.worktree.iterdir()] == ["code.py"]


def test_only_strict_has_limits_that_nobody_set_and_zero_lifts_one(tmp_path):
    def limits(confine, **sandbox):
        settings = Settings(sandbox=sandbox).model_copy(update={"confine": confine})
        return limits_for(settings, Record("one", str(tmp_path / "one")))

    assert limits("auto") == limits("required") == Limits(0, 0, 0)
    assert limits("none", max_processes=9) == Limits(0, 9, 0)
    assert 0 < limits("strict").memory_mb * 1_000_000 < psutil.virtual_memory().total
    assert limits("strict").processes == 4096
    assert limits("strict").disk_mb >= 10_000
    assert limits("strict", max_memory_mb=0, max_processes=0, max_disk_mb=0) == Limits(0, 0, 0)
