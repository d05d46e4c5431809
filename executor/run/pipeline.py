"""One run from top to bottom.

    try the hooks, assess, work, commit, guard, hooks, gates, examine, land, check pinning, finish

From the commit on, a step that raises `RepairNeeded` sends the change back to the agent, and
delivery starts again. A step that raises `EndRun` skips to the finish.

A change needs a person if it touches a protected path, or if old tests fail or are lost and
`ChangedTests` does not let that in. It takes the same steps, but outside the merge queue from the
moment that this is known, and is held instead of landing.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from executor.concurrency.cancel import LinkedCancelToken
from executor.concurrency.folder_watch import INSTALLATION, Moved
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.landing.ticket import leave_queue
from executor.outcome import DATABASE_LOST, EndRun, RunResult, interrupted, result_of_fault
from executor.run.context import ExecutorContext
from executor.run.finish import finish_run
from executor.run.state import RepairNeeded, RunState, open_run
from executor.run.steps.assess import assess
from executor.run.steps.commit import commit_work
from executor.run.steps.deduplicate import deduplicate_discoveries
from executor.run.steps.doubts import record_doubts
from executor.run.steps.findings import clear_findings, with_findings
from executor.run.steps.gates import run_gates_on_draft
from executor.run.steps.guard import guard
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.hooks import run_hooks, try_hooks
from executor.run.steps.lost_tests import find_lost_tests, loses_more_tests
from executor.run.steps.merge_queue import NeedsAPerson, land_via_queue
from executor.run.steps.no_change import end_without_change
from executor.run.steps.old_tests import fails_more_old_tests, run_old_tests
from executor.run.steps.pinning import check_pinning, expect_pinning
from executor.run.steps.regression_check import check_regression_test
from executor.run.steps.review import review
from executor.run.steps.work import repair, work
from storage.ledger.outcomes import Cause, Outcome
from storage.ledger.runs import Run
from storage.model import Issue


def execute_run(shift: ExecutorContext, run: Run, issue: Issue) -> RunResult:
    """Have an agent attempt a claimed issue, and finish the run."""
    return run_in_sandbox(shift, run, issue, _attempt)


def _attempt(job: RunState) -> RunResult:
    try:
        try_hooks(job)
        assess(job)
        job.check_claim()  # set-up and the assessment may have taken minutes
        work(job)
        result = _deliver_with_repairs(job)
    except EndRun as end:
        result = with_findings(job, end.ending)
    check_pinning(job, result)
    deduplicate_discoveries(job, result)
    return result


def _deliver_with_repairs(job: RunState) -> RunResult:
    while True:
        try:
            return deliver(job)
        except RepairNeeded as problem:
            job.check_claim()  # do not pay for a repair if the issue has changed
            repair(job, problem)  # ends the run when no rounds are left


def deliver(job: RunState) -> RunResult:
    """Commit the agent's work, verify it, and land it or hold it for a person."""
    commit = commit_work(job)
    clear_findings(job)
    job.refresh_tracker()
    job.check_claim()  # checked again on landing; here it saves the gates and the review
    if commit is None:
        job.await_tracker()
        return end_without_change(job)
    guard(job, commit)
    change = run_hooks(job, commit)
    record_doubts(job, change)
    gates, examine = partial(run_gates_on_draft, job), partial(_examine, job, change)
    if job.findings or job.project.settings.land != "commit":
        return hold_for_review(job, change, gates, examine)
    try:
        return land_via_queue(job, change, gates, examine, partial(_confirm, job, change))
    except NeedsAPerson:
        return hold_for_review(job, change, gates)


def _examine(job: RunState, change: str) -> None:
    """Gather evidence on a change that has passed the gates, and have it reviewed.

    This happens once, whereas the gates run again on each new parent.
    """
    run_old_tests(job, change)
    find_lost_tests(job, change)
    if job.changed_tests.objections(supposing_approval=job.is_reviewed):
        leave_queue(job.project, job.run)  # it cannot land, so nothing should wait for it
    check_regression_test(job, change)
    review(job)
    expect_pinning(job)


def _confirm(job: RunState, change: str) -> None:
    """Just before landing: a parent other than the one examined may have other tests."""
    fails_more = fails_more_old_tests(job, change)
    if loses_more_tests(job, change) or fails_more:
        review(job)


def run_in_sandbox(
    shift: ExecutorContext, run: Run, issue: Issue, steps: Callable[[RunState], RunResult]
) -> RunResult:
    """Run `steps` in a new sandbox, and finish the run however they end."""
    result = interrupted(Cause.CRASH, "vc itself failed.")
    lease_lost = shift.project.lease.watch()
    context = shift.with_cancel(LinkedCancelToken(shift.project.stop, lease_lost))
    with ExitStack() as until_finished:
        try:
            with open_run(context, run, issue, until_finished) as job:
                result = steps(job)
        except EndRun as end:
            result = end.ending
        except (ExecutorError, ImportError, *ENVIRONMENT_FAULTS) as fault:
            result = result_of_fault(fault)
        finally:
            if result.outcome is Outcome.INTERRUPTED and lease_lost():
                result = DATABASE_LOST
            result = finish_run(context.project, run.id, _unless_reinstalled(result))
    return result


def _unless_reinstalled(result: RunResult) -> RunResult:
    """Do not count a failure if vc's own files, which start agents and gates, have moved."""
    if result.outcome is Outcome.FAILED:
        try:
            INSTALLATION.check()
        except Moved as moved:
            return result_of_fault(moved)
    return result
