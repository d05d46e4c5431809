"""Hold a verified change for a person, or for a pull request, instead of landing it."""

from executor.landing.pull_requests import branch_of
from executor.outcome import AWAITS_MERGE, Cause, RunResult, held
from executor.run.state import RunState
from executor.run.steps.commit import stack
from executor.run.steps.findings import held_by_guard
from executor.run.steps.merge_queue import Examine, Verify
from executor.run.steps.target_watch import watch_target
from storage.ledger import transitions


def hold_for_review(
    job: RunState, change: str, verify: Verify, examine: Examine | None = None
) -> RunResult:
    """Verify and examine the change on the target's tip, and hold it.

    It stays out of the merge queue, since nothing may be stacked on what may never land.
    """
    stack(job, change, job.shift.target.fresh_tip())
    with watch_target(job):
        verify(lambda: False)
        if examine:
            examine()
    job.sandbox.worktree.keep(job.draft)
    job.sync_with_forge()
    job.await_tracker()
    job.check_claim()
    if job.objections:  # not even a pull request, whose CI would run it outside the sandbox
        return held_by_guard(job)
    if not job.shift.forge:
        state = "It passed the gates" if job.shift.plan.gates else "It is unverified"
        return held(Cause.REVIEW, f"{state}, and waits for you: vc approve {job.issue.id}")
    # The commit point: from here on, some executor will open the pull request.
    with job.recording() as db:
        transitions.request_merge(db, job.run.id, job.intended_outcome, branch_of(job.run.id))
    return AWAITS_MERGE
