"""Backing off after faults that are not an issue's: quota, login and environment."""

from executor.errors import ExecutorError
from executor.outcome import DATABASE_LOST, Cause, Outcome, RunResult
from storage import times

PAUSE_MINUTES = (1, 2, 4, 8, 15, 30)  # after the first fault in a row, the second, and so on
OUTAGES_BEFORE_GIVING_UP = 5
QUOTA_MARGIN = 2 * times.SECOND


class Backoff:
    """Counts faults in a row. `patient` is for an executor that runs until it is stopped."""

    def __init__(self, *, patient: bool) -> None:
        self.keep_running = patient
        self._has_worked = False
        self._faults = 0
        self._resume_at = 0
        self._reason = ""

    def record(self, ending: RunResult) -> None:
        """Record how a run or a check ended. Raise `ExecutorError` if waiting would not help."""
        if ending.outcome is not Outcome.INTERRUPTED:
            self._has_worked, self._faults = True, 0
        elif ending == DATABASE_LOST:
            return  # no run can start until the database is back, and then all may
        elif ending.cause in (Cause.QUOTA, Cause.LOGIN, Cause.ENVIRONMENT):
            if not self.reason_to_wait():  # workers that fail together count once
                self._faults += 1
            if not self._worth_waiting(ending):
                raise ExecutorError(ending.detail)
            known = ending.until and ending.until > times.now() and ending.until + QUOTA_MARGIN
            self._resume_at = max(self._resume_at, known or times.now() + self._backoff())
            self._reason = ending.detail

    def reason_to_wait(self) -> str | None:
        if times.now() >= self._resume_at:
            return None
        return f"Waiting until {times.format_local(self._resume_at, '%a %H:%M')}. {self._reason}"

    def _worth_waiting(self, fault: RunResult) -> bool:
        if fault.passes:
            lasting = fault.cause is Cause.ENVIRONMENT and self._faults >= OUTAGES_BEFORE_GIVING_UP
            return self.keep_running or not lasting
        # What never worked is misconfigured, and its user is still at the keyboard.
        return fault.cause is not Cause.LOGIN and self.keep_running and self._has_worked

    def _backoff(self) -> int:
        return PAUSE_MINUTES[: self._faults or 1][-1] * 60 * times.SECOND
