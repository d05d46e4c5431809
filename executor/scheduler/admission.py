"""Admission control: how many runs may be under way now, and if none, why."""

from typing import NamedTuple

from executor.errors import ExecutorError
from executor.run.context import ExecutorContext
from executor.scheduler import breaker, limits
from executor.scheduler.backoff import Backoff
from executor.scheduler.open_pull_requests import cap_reached
from storage import times
from storage.tracker.queries import EVERYTHING, Filter


class Admission(NamedTuple):
    at_once: int  # runs that may be under way together
    reason: str = ""  # why none may
    final: bool = False  # and none ever will, so the executor ends when its runs have


def admission(shift: ExecutorContext, pacing: Backoff, scope: Filter = EVERYTHING) -> Admission:
    """Check the limits, the lease, the backoff, the disk, the target and the circuit breaker."""
    project = shift.project
    if reason := limits.limit_reached(project):
        return Admission(0, reason, final=True)
    if project.lease.has_lapsed():
        return Admission(0, "The lease has run out, so nothing starts until it is renewed.")
    if reason := limits.daily_cap_reached(project) or cap_reached(project, scope):
        return Admission(0, reason, final=not pacing.keep_running)
    if reason := pacing.reason_to_wait() or limits.disk_nearly_full(project):
        return Admission(0, reason)
    if reason := shift.target.move_blocker():
        return Admission(0, reason)
    if tripped := breaker.tripped(project):
        if not pacing.keep_running:
            raise ExecutorError(tripped.reason)
        if times.now() >= tripped.probe_at:
            return Admission(1)
        probe = times.format_local(tripped.probe_at, "%H:%M")
        return Admission(0, f"{tripped.reason} One run will try again at {probe}.")
    return Admission(project.settings.workers)
