"""The faults that are injected into an executor. One may return ENDED or MISSED."""

import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.forked_executor import send

ENDED = "the executor ends"
MISSED = "the executor ended before it met the fault"


def kill(executor, _repo, _chance):
    executor.signal(signal.SIGKILL)
    return ENDED


def kill_everything(executor, _repo, _chance):
    """Kill git and the shims too, as when a container is stopped."""
    send(executor.signal(signal.SIGSTOP, with_descendants=True)[::-1], signal.SIGSTOP)
    executor.signal(signal.SIGKILL, with_descendants=True)
    return ENDED


def terminate(executor, _repo, _chance):
    executor.signal(signal.SIGTERM)
    return ENDED


def stop(executor, _repo, chance):
    stopped = executor.signal(signal.SIGSTOP, with_descendants=chance.random() < 0.5)
    time.sleep(chance.uniform(0, 0.2))
    send(stopped, signal.SIGCONT)


def fill_the_disk(executor, repo, chance):
    ballast, spare = repo.scratch / "ballast", chance.choice([0, 0, 4096, 16384, 65536])
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):  # which is the aim
            while True:
                file.write(bytes(1 << 20))
        file.truncate(max(file.tell() - spare, 0))
    executor.advance(chance.randint(1, 30))
    ballast.unlink()


FAULTS = {kill: 4, kill_everything: 1, terminate: 1, stop: 1, fill_the_disk: 3}  # with weights


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="vc-chaos-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "chaos", folder], check=True)
        try:
            yield Path(folder).resolve()
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
