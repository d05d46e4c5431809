"""The circuit breaker: when everything fails, the fault is probably not in the issues."""

from typing import NamedTuple

from executor.project.store import Store
from storage import times
from storage.ledger import executors
from storage.terminal import counted

FAILED_RUNS = 5
ISSUES = 3


class Tripped(NamedTuple):
    reason: str
    probe_at: int  # from then on, one run at a time may try


def tripped(project: Store) -> Tripped | None:
    """Return the open breaker, if the latest runs have all failed, on several issues."""
    with project.reading() as db:
        streak = executors.failures_in_a_row(db, project.executor_id)
    issues = {run.issue_id for run in streak}
    if len(streak) < FAILED_RUNS or len(issues) < ISSUES:
        return None
    cooled = (streak[-1].ended_at or 0) + int(project.settings.breaker_cooldown * times.SECOND)
    return Tripped(
        f"The circuit breaker is open: {len(streak)} runs in a row have failed, on "
        f"{counted(len(issues), 'issue')}. See `vc runs` for what they have in common.",
        cooled,
    )
