"""Retry git operations for a limited time."""

from collections.abc import Callable

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

LOCKED_REF_SECONDS = 5


def retrying(
    fault: type[Exception], seconds: float, gives_up: Callable[[], bool] = lambda: False
) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(fault),
        wait=wait_exponential(0.05, max=1),
        stop=lambda state: stop_after_delay(seconds)(state) or gives_up(),
        reraise=True,
    )


def compare_and_swap(
    move: Callable[[], object],
    fault: type[Exception],
    has_moved: Callable[[], bool],
    *,
    wait_for_lock: bool = True,
) -> bool:
    """Call `move`, and return False if someone else moved the ref first.

    Git fails in the same way for a ref that is only locked, so that case is retried.
    """
    for attempt in retrying(fault, LOCKED_REF_SECONDS if wait_for_lock else 0):
        with attempt:
            try:
                move()
            except fault:
                if has_moved():
                    return False
                raise
    return True
