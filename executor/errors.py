"""The errors that stop `vc`. Each message gives the cause and the fix."""

from storage.errors import StorageError

# What the machine, git or the database can do to us at any step. None is an issue's fault.
ENVIRONMENT_FAULTS = (StorageError, OSError)


class ExecutorError(Exception):
    """`vc` cannot go on."""

    exit_status = 1


class UsageError(ExecutorError):
    """The command line, the configuration or the repository is not one that `vc` can work with."""

    exit_status = 2
