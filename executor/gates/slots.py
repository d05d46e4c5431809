"""Limit how many sandboxes run gates at once (`--gate-jobs`), across this machine's executors."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

from executor.project import Project
from storage.files import is_locked, try_lock
from storage.lock_wait import Holder, holders_of, wait_for


@contextmanager
def gate_slot(project: Project) -> Iterator[None]:
    """Hold a slot. Gates may take hours, so give up waiting only if every holder is suspended."""
    with _take(project) or _wait_in_line(project):
        yield


@contextmanager
def spare_gate_slot(project: Project) -> Iterator[Callable[[], bool]]:
    """Hold a slot that nobody is waiting for. Yield a function that says when somebody is."""

    def is_wanted() -> bool:
        return any(map(is_locked, _waiters(project)))

    def take() -> BinaryIO | None:
        project.stop.check()
        return None if is_wanted() else _take(project)

    def holders() -> list[Holder]:
        return holders_of([*_slots(project), *_waiters(project)])

    with wait_for("a spare gate job (--gate-jobs)", take, holders, math.inf):
        yield is_wanted


def _wait_in_line(project: Project) -> BinaryIO:
    """Wait for a slot, holding a lock that tells whoever has a spare one to give it up."""
    places = (_folder(project) / f"{n}.waiting" for n in count())
    with next(filter(None, map(try_lock, places))):
        take, holders = partial(_take, project), partial(holders_of, _slots(project))
        return wait_for("a gate job (--gate-jobs)", take, holders, math.inf)


def _take(project: Project) -> BinaryIO | None:
    project.stop.check()
    return next(filter(None, map(try_lock, _slots(project))), None)


def _slots(project: Project) -> list[Path]:
    return [_folder(project) / f"{n}.lock" for n in range(project.settings.gate_jobs)]


def _waiters(project: Project) -> list[Path]:
    return list(_folder(project).glob("*.waiting"))


def _folder(project: Project) -> Path:
    return project.state / "gate-jobs"
