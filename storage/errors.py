"""Storage's errors. Each message names the cause and the fix."""

# For both command lines. Python gives these errors no text that would help a user.
EXHAUSTED: dict[type[Exception], str] = {
    MemoryError: "Out of memory. Free some or raise `ulimit -v`, or give a smaller input.",
    RecursionError: "An input is nested too deeply to read. Flatten it.",
}


class StorageError(Exception):
    """A failure to show to the user as one message, without a traceback."""


class NoTracker(StorageError):
    """There is no tracker here that we can open."""


class UnknownIssue(StorageError):
    """No issue has that id."""


class InvalidInput(StorageError):
    """A value, or a change, that the tracker refuses."""


class UnreadableFile(StorageError):
    """An input that is damaged or too large. None of it was imported."""


class LostRace(StorageError):
    """Someone else changed the issue first."""


class DatabaseUnavailable(StorageError):
    """The database cannot be read or written just now."""


class Unreachable(StorageError):
    """Another machine does not answer. It may be temporary."""


class DatabaseUnreachable(DatabaseUnavailable, Unreachable):
    """The shared database does not answer. A transaction that was committing may have done so."""


class GitError(StorageError):
    """A git command failed."""
