"""The values that a run's `outcome`, `cause` and `errand` columns can hold."""

from enum import StrEnum, auto


class Outcome(StrEnum):
    RUNNING = auto()
    LANDED = auto()
    ALREADY_DONE = auto()
    PARTIAL = auto()
    DECOMPOSED = auto()
    BLOCKED = auto()
    HELD = auto()
    FAILED = auto()
    INTERRUPTED = auto()


class Cause(StrEnum):
    # Why a run was held:
    QUESTION = auto()
    REVIEW = auto()
    PROTECTED_PATH = auto()
    WEAKENED_TESTS = auto()

    # Why it failed:
    AGENT_ERROR = auto()
    TIMEOUT = auto()
    STALLED = auto()
    INVALID_REPORT = auto()
    NO_CHANGE = auto()
    GATE = auto()
    CONFLICT = auto()
    REJECTED = auto()

    # Why it was interrupted:
    STOPPED = auto()
    CRASH = auto()
    QUOTA = auto()
    LOGIN = auto()
    ENVIRONMENT = auto()
    SUPERSEDED = auto()


class ManualAction(StrEnum):
    """The command behind a manual run: one that a person started, and that has no agent."""

    APPROVE = auto()
    UNDO = auto()
    SUBMIT = auto()
