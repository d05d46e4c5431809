"""The executor's locks, in the order in which they are taken. The tests check that order."""

from enum import StrEnum, auto


class Lock(StrEnum):
    """A thread that holds one may take only those listed after it, which rules out a deadlock.

    The value names a file under `.git/vc/`, and for a distributed lock a row too.
    """

    FORGE = auto()  # a round of syncing with the forge, among all machines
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
