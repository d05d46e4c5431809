"""The executor's locks, in the order in which they are taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum, auto


class Lock(StrEnum):
    """A thread that holds one may take only those listed after it, which rules out a deadlock.

    The value names a file under `.git/vc/`, and for a distributed lock a row too.
    """

    TAKEOVER = auto()  # handing a sandbox to a person, or taking it back
    PULL_REQUESTS = "pull-requests"  # opening and polling them
    RECOVERY = auto()  # clearing up after dead executors
    DISCOVERY = auto()  # from comparing discoveries with the tracker until they are filed
    LANDING = auto()  # moving the target, or deciding what is on it
    REBUILD = auto()  # replaying the target on its base, among all machines
    # No other lock is taken while one of these is held.
    FETCH = auto()  # changing our copies of a remote's refs
    SANDBOXES = auto()  # making, finding or removing a sandbox's record
    MODULES = auto()  # fetching a submodule
    INSTALLS = auto()  # rewriting an editable install
    WORKTREES = auto()  # git's records of worktrees


_RANKS: dict[str, int] = {lock: rank for rank, lock in enumerate(Lock)}
_held: ContextVar[tuple[str, ...]] = ContextVar("held", default=())


@contextmanager
def checking_order(name: str) -> Iterator[None]:
    """Count the lock as held by this thread, and assert that it comes after those already held."""
    for held in _held.get():
        if held in _RANKS and name in _RANKS:  # a program that uses us may have locks of its own
            assert _RANKS[held] < _RANKS[name], f"the lock {name} is taken while {held} is held"
    token = _held.set((*_held.get(), name))
    try:
        yield
    finally:
        _held.reset(token)
