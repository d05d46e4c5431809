"""What surrounds the steps of any run: its sandbox, and its settlement however they end."""

from collections.abc import Callable
from contextlib import ExitStack

from executor.concurrency.cancel import LinkedCancelToken
from executor.concurrency.folder_watch import INSTALLATION, Moved
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.outcome import (
    DATABASE_LOST,
    Cause,
    EndRun,
    Outcome,
    RunResult,
    interrupted,
    result_of_fault,
)
from executor.run.context import ExecutorContext
from executor.run.finish import finish_run
from executor.run.state import RunState, open_run
from storage.ledger.runs import Run
from storage.model import Issue


def run_in_sandbox(
    shift: ExecutorContext, run: Run, issue: Issue, steps: Callable[[RunState], RunResult]
) -> RunResult:
    ending = interrupted(Cause.CRASH, "vc itself failed.")
    lost_touch = shift.project.lease.watch()
    shift = shift.with_cancel(LinkedCancelToken(shift.project.stop, lost_touch))
    with ExitStack() as until_settled:
        try:
            with open_run(shift, run, issue, until_settled) as job:
                ending = steps(job)
        except EndRun as halt:
            ending = halt.ending
        except (ExecutorError, ImportError, *ENVIRONMENT_FAULTS) as fault:
            ending = result_of_fault(fault)
        finally:
            if ending.outcome is Outcome.INTERRUPTED and lost_touch():
                ending = DATABASE_LOST
            ending = finish_run(shift.project, run.id, _unless_reinstalled(ending))
    return ending


def _unless_reinstalled(ending: RunResult) -> RunResult:
    """Agents and gates are started through our own files, and fail while those are missing."""
    if ending.outcome is Outcome.FAILED:
        try:
            INSTALLATION.check()
        except Moved as moved:
            return result_of_fault(moved)
    return ending
