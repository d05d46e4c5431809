"""What surrounds the steps of any run: its sandbox, and its settlement however they end."""

from collections.abc import Callable
from contextlib import ExitStack

from executor.anchor import INSTALLATION, Moved
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.outcome import CUT_OFF, Cause, Ending, Halt, Outcome, ending_after, interrupted
from executor.settle import settle
from executor.shift import Shift
from executor.steps.job import Job, open_job
from executor.stopping import StopOrElse
from storage.ledger.runs import Run
from storage.model import Issue


def conduct(shift: Shift, run: Run, issue: Issue, steps: Callable[[Job], Ending]) -> Ending:
    ending = interrupted(Cause.CRASH, "vc itself failed.")
    lost_touch = shift.project.lease.watch()
    shift = shift.ending_on(StopOrElse(shift.project.stop, lost_touch))
    with ExitStack() as until_settled:
        try:
            with open_job(shift, run, issue, until_settled) as job:
                ending = steps(job)
        except Halt as halt:
            ending = halt.ending
        except (ExecutorError, ImportError, *ENVIRONMENT_FAULTS) as fault:
            ending = ending_after(fault)
        finally:
            if ending.outcome is Outcome.INTERRUPTED and lost_touch():
                ending = CUT_OFF
            ending = settle(shift.project, run.id, _unless_reinstalled(ending))
    return ending


def _unless_reinstalled(ending: Ending) -> Ending:
    """Agents and gates are started through our own files, and fail while those are missing."""
    if ending.outcome is Outcome.FAILED:
        try:
            INSTALLATION.check()
        except Moved as moved:
            return ending_after(moved)
    return ending
