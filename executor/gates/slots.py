"""`--gate-jobs`: how many sandboxes may run gates at once, over all executors on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from executor.project import Project
from storage.files import try_lock

WAIT_SECONDS = 0.02


@contextmanager
def gate_slot(project: Project) -> Iterator[None]:
    files = [project.state / "gate-jobs" / f"{n}.lock" for n in range(project.settings.gate_jobs)]
    while not (held := next(filter(None, map(try_lock, files)), None)):
        project.stop.sleep(WAIT_SECONDS)
    with held:
        yield
