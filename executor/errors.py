"""Why `vc` stops. Each message names the cause and the cure."""


class ExecutorError(Exception):
    """`vc` cannot go on."""

    exit_status = 1


class UsageError(ExecutorError):
    """The command line, the configuration or the repository is not one that `vc` can work with."""

    exit_status = 2
