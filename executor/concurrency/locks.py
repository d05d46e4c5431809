"""The executor's locks, in the order in which they are taken."""

from enum import StrEnum, auto


class Lock(StrEnum):
    """Whoever holds one may take only those below it, which rules out a deadlock.

    The value names a file under `.git/vc/`, or for a distributed lock a row too.
    """

    TAKEOVER = auto()  # handing a sandbox to a person, or taking it back
    PULL_REQUESTS = "pull-requests"  # opening and polling them
    RECOVERY = auto()  # clearing up after dead executors
    DISCOVERY = auto()  # from comparing discoveries with the tracker until they are filed
    LANDING = auto()  # moving the target, or deciding what is on it
    REBUILD = auto()  # replaying the target on its base, among all machines
    FETCH = auto()  # changing our copies of a remote's refs
    SANDBOXES = auto()  # making, finding or removing a sandbox's record
    MODULES = auto()  # fetching a submodule
    INSTALLS = auto()  # rewriting an editable install
    WORKTREES = auto()  # git's records of worktrees
