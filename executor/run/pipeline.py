"""One run, from its claim to its settlement."""

from functools import partial

from executor.outcome import EndRun, RunResult
from executor.run.conduct import run_in_sandbox
from executor.run.context import ExecutorContext
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.assess import assess
from executor.run.steps.commit import commit_work
from executor.run.steps.deduplicate import deduplicate_discoveries
from executor.run.steps.gates import end_without_change
from executor.run.steps.guard import guard
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.hooks import run_hooks
from executor.run.steps.merge_queue import land_via_queue
from executor.run.steps.regression_check import check_regression_test
from executor.run.steps.review import review
from executor.run.steps.work import repair, work
from storage.ledger.runs import Run
from storage.model import Issue


def execute_run(shift: ExecutorContext, run: Run, issue: Issue) -> RunResult:
    return run_in_sandbox(shift, run, issue, _attempt)


def _attempt(job: RunState) -> RunResult:
    try:
        assess(job)
        job.check_claim()  # set-up and the assessment may have taken minutes
        work(job)
        ending = _deliver_with_repairs(job)
    except EndRun as halt:
        ending = halt.ending
    deduplicate_discoveries(job, ending)
    return ending


def _deliver_with_repairs(job: RunState) -> RunResult:
    while True:
        try:
            return deliver(job)
        except RepairNeeded as setback:
            job.check_claim()  # no repair is paid for on an old text
            repair(job, setback)


def deliver(job: RunState) -> RunResult:
    commit = commit_work(job)
    job.refresh_tracker()
    job.check_claim()  # again at the commit point; here it spares the gates and the review
    if commit is None:
        job.await_tracker()
        return end_without_change(job)
    guard(job, commit)
    change = run_hooks(job, commit)
    finish = land_via_queue if job.project.settings.land == "commit" else hold_for_review
    return finish(
        job, change, after_gates=[partial(check_regression_test, job, change), partial(review, job)]
    )
