"""Trying git again, for a while."""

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
    patient: bool = True,
) -> bool:
    """False if someone else moved the ref first. Git fails alike for a ref that is only locked."""
    for attempt in retrying(fault, LOCKED_REF_SECONDS if patient else 0):
        with attempt:
            try:
                move()
            except fault:
                if has_moved():
                    return False
                raise
    return True
