"""Importing this makes `Repository.lock` assert that each thread keeps to the order of `Lock`."""

from contextlib import contextmanager
from contextvars import ContextVar

from executor.concurrency.locks import Lock
from executor.project.repository import Repository

ORDER = list(Lock)
_held, _unchecked = ContextVar("held", default=None), Repository.lock


@contextmanager
def _checked(project, name):
    if (held := _held.get()) and name in ORDER:
        assert ORDER.index(held) < ORDER.index(name), f"{name} is taken while {held} is held"
    with _unchecked(project, name):
        token = _held.set(name if name in ORDER else held)
        try:
            yield
        finally:
            _held.reset(token)


Repository.lock = _checked
