"""One run, from its claim to its settlement."""

from functools import partial

from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.outcome import Cause, Ending, Halt, interrupted
from executor.settle import settle
from executor.shift import Shift
from executor.steps.assess import assess
from executor.steps.commit import commit_work
from executor.steps.guard import guard
from executor.steps.hooks import pass_hooks
from executor.steps.job import Job, Setback, open_job
from executor.steps.prove import prove
from executor.steps.queueing import land_in_turn
from executor.steps.review import review
from executor.steps.verify import end_without_change
from executor.steps.work import repair, work
from storage.ledger.runs import Run
from storage.model import Issue


def run_mission(shift: Shift, run: Run, issue: Issue) -> Ending:
    ending = interrupted(Cause.CRASH, "vc itself failed.")
    try:
        shift.project.note("run_started", f"{issue.title} (attempt {run.attempt})", run)
        with open_job(shift, run, issue) as job:
            assess(job)
            work(job)
            ending = deliver_with_repairs(job)
    except Halt as halt:
        ending = halt.ending
    except (ExecutorError, *ENVIRONMENT_FAULTS) as fault:
        ending = interrupted(Cause.ENVIRONMENT, str(fault))
    finally:
        ending = settle(shift.project, run.id, ending)
    return ending


def deliver_with_repairs(job: Job) -> Ending:
    while True:
        try:
            return deliver(job)
        except Setback as setback:
            repair(job, setback)


def deliver(job: Job) -> Ending:
    commit = commit_work(job)
    if commit is None:
        return end_without_change(job)
    guard(job, commit)
    change = pass_hooks(job, commit)
    return land_in_turn(
        job, change, after_gates=[partial(prove, job, change), partial(review, job)]
    )
