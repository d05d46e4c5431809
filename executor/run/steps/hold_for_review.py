"""Verified work is offered to a person, in place of being landed."""

from executor.landing.pull_requests import branch_of
from executor.outcome import AWAITS_MERGE, Cause, RunResult, held
from executor.run.state import RunState
from executor.run.steps.commit import stack
from executor.run.steps.gates import run_gates
from executor.run.steps.merge_queue import Checks
from executor.run.steps.target_watch import watch_target


def hold_for_review(job: RunState, change: str, *, after_gates: Checks) -> RunResult:
    """It takes no place in the queue, since nothing may be stacked on what may never land."""
    commit = stack(job, change, job.shift.target.fresh_tip())
    with watch_target(job):
        run_gates(job, commit)
        for check in after_gates:
            check()
    job.sandbox.worktree.keep(commit)
    job.await_tracker()
    job.check_claim()
    if not job.shift.forge:
        state = "It passed the gates" if job.shift.plan.gates else "It is unverified"
        return held(Cause.REVIEW, f"{state}, and waits for you: vc approve {job.issue.id}")
    # The commit point: from here on, some executor will open the pull request.
    job.record(intended_outcome=job.intended_outcome, pull_request=branch_of(job.run.id))
    return AWAITS_MERGE
