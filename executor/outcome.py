"""How a run can end, and the rule for what then happens to its issue."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from storage.errors import DatabaseUnreachable, Unreachable
from storage.ledger.outcomes import Cause as Cause
from storage.ledger.outcomes import ManualAction as ManualAction
from storage.ledger.outcomes import Outcome as Outcome
from storage.ledger.runs import PERSON as PERSON
from storage.ledger.runs import Run

MAX_POSTPONEMENTS = 5
MAX_CRASHES = 3

CLOSING = (Outcome.LANDED, Outcome.ALREADY_DONE)
POSTPONING = (Outcome.PARTIAL, Outcome.DECOMPOSED, Outcome.BLOCKED)


@dataclass(frozen=True)
class RunResult:
    outcome: Outcome
    cause: Cause | None = None
    detail: str = ""
    passes: bool = False  # whether the interruption is temporary, such as a quota or an outage
    until: int | None = None  # when it will be over, if that is known
    duplicate_of: str | None = None  # the issue that makes this one `already_done`
    is_merged: bool = False  # whether that issue is unfinished, and takes this one's text


def held(cause: Cause, detail: str) -> RunResult:
    return RunResult(Outcome.HELD, cause, detail)


def failed(cause: Cause, detail: str) -> RunResult:
    return RunResult(Outcome.FAILED, cause, detail)


def interrupted(cause: Cause, detail: str) -> RunResult:
    return RunResult(Outcome.INTERRUPTED, cause, detail)


def out_of_quota(detail: str, until: int | None = None) -> RunResult:
    return RunResult(Outcome.INTERRUPTED, Cause.QUOTA, detail.strip(), passes=True, until=until)


def outage(detail: str) -> RunResult:
    return RunResult(Outcome.INTERRUPTED, Cause.ENVIRONMENT, detail.strip(), passes=True)


STOPPED = interrupted(Cause.STOPPED, "The executor was stopped.")
DATABASE_LOST = outage("Its executor lost touch with the database.")
FAILED_OVER = interrupted(Cause.SUPERSEDED, "Its lease ran out, and another executor took over.")
AWAITS_MERGE = held(Cause.REVIEW, "It goes into a pull request, and closes when that is merged.")


def result_of_fault(fault: Exception) -> RunResult:
    if isinstance(fault, DatabaseUnreachable):
        return DATABASE_LOST
    if isinstance(fault, Unreachable):
        return outage(str(fault))
    return interrupted(Cause.ENVIRONMENT, str(fault))


def last_work(history: Sequence[Run]) -> Run | None:
    """Return the latest of an issue's runs, skipping manual runs that delivered nothing."""
    for run in reversed(history):
        is_offered = run.pull_request and not run.is_undo  # a revert is not the work
        if not run.is_manual or run.commit_id or is_offered or run.is_sent_back:
            return run
    return None


class EndRun(Exception):
    """Raised by a step to end the run with this result."""

    def __init__(self, ending: RunResult) -> None:
        super().__init__(ending.detail)
        self.ending = ending


class Next(Enum):
    CLOSE = auto()
    RELEASE = auto()  # open again: to be tried again, or to wait for its blockers and subtasks
    AWAIT_MERGE = auto()
    RESTORE = auto()  # as it was before a manual run that landed nothing
    PARK = auto()  # wait for a person


def what_next(ending: RunResult, earlier: Sequence[Run], max_attempts: int) -> Next:
    """Decide what happens to the issue. `earlier` holds its other runs, oldest first.

    The counts start again after each parking or revision, since a person has then stepped in.
    """
    counted = list(takewhile(lambda run: not (run.parked or run.is_sent_back), reversed(earlier)))
    if ending.outcome in CLOSING:
        return Next.CLOSE
    if ending.outcome is Outcome.HELD:
        return Next.PARK
    if ending.outcome is Outcome.FAILED:
        before, limit = sum(run.outcome == Outcome.FAILED for run in counted), max_attempts
    elif ending.outcome in POSTPONING:
        before, limit = sum(run.outcome in POSTPONING for run in counted), MAX_POSTPONEMENTS
    elif ending.cause is Cause.CRASH:
        before, limit = sum(run.cause == Cause.CRASH for run in counted), MAX_CRASHES
    else:
        return Next.RELEASE
    return Next.PARK if before + 1 >= limit else Next.RELEASE


def special_next(run: Run) -> Next | None:
    """Decide for a pull request or a manual run, where earlier runs do not matter. Else None."""
    if run.pull_request and not run.commit_id:
        return Next.AWAIT_MERGE
    if run.is_manual and not run.commit_id:
        return Next.RESTORE
    return Next.PARK if run.is_undo else None
