"""Limit how many sandboxes run gates at once (`--gate-jobs`), across this machine's executors."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from executor.project import Project
from storage.files import try_lock
from storage.lock_wait import holders_of, wait_for


@contextmanager
def gate_slot(project: Project) -> Iterator[None]:
    """Hold a slot. Gates may take hours, so give up waiting only if every holder is suspended."""

    def files() -> list[Path]:
        folder = project.state / "gate-jobs"
        return [folder / f"{n}.lock" for n in range(project.settings.gate_jobs)]

    def take() -> BinaryIO | None:
        project.stop.check()
        return next(filter(None, map(try_lock, files())), None)

    with wait_for("a gate job (--gate-jobs)", take, lambda: holders_of(files()), math.inf):
        yield
