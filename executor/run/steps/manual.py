"""A person's word stands in for the agent and the review, and never for the gates."""

from executor import trees
from executor.agents.report import Report
from executor.outcome import Cause, EndRun, RunResult, failed
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import commit_draft, message_for, stack
from executor.run.steps.guard import guard
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.hooks import run_hooks
from executor.run.steps.merge_queue import land_via_queue


def deliver_manual(job: RunState, commit: str, report: Report) -> RunResult:
    job.report = report
    job.record_report()
    try:
        change = _restate(job, commit)
        guard(job, change)
        finish = hold_for_review if job.shift.forge else land_via_queue
        return finish(job, run_hooks(job, change), after_gates=[])
    except RepairNeeded as setback:
        conflict = setback.explanation.partition("\n")[0]  # the rest tells an agent what to do
        return failed(
            setback.cause, conflict if setback.cause is Cause.CONFLICT else setback.explanation
        )


def _restate(job: RunState, commit: str) -> str:
    """The same change on the target's tip, as a commit of this run."""
    tree = trees.tree_of(job.project.git, stack(job, commit, job.parent))
    if change := commit_draft(job, tree, message_for(job)):
        return change
    raise EndRun(failed(Cause.NO_CHANGE, "The commit changes nothing."))
