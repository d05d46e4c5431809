"""The two ways in which a call to a forge fails."""

from executor.errors import ExecutorError


class ForgeUnavailable(ExecutorError):
    """The forge is down, slow, rate-limited or refusing the token, so every call has to wait."""

    def __init__(self, message: str, retry_at: int | None = None) -> None:
        super().__init__(message)
        self.retry_at = retry_at  # if the forge named a time


class RequestRefused(ExecutorError):
    """The forge will not do this one thing, such as comment on a locked issue. Others may work."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status
