"""The steps of a manual run: a person replaces the agent and the review, but not the gates."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.outcome import Cause, EndRun, RunResult, failed
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import commit_draft, message_for, stack
from executor.run.steps.gates import run_gates_on_draft
from executor.run.steps.guard import guard
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.hooks import run_hooks
from executor.run.steps.merge_queue import land_via_queue


def deliver_manual(job: RunState, commit: str, report: Report) -> RunResult:
    job.report = report
    job.record_report()
    try:
        change = _recommit(job, commit)
        guard(job, change)
        deliver = hold_for_review if job.shift.forge else land_via_queue
        return deliver(job, run_hooks(job, change), partial(run_gates_on_draft, job))
    except RepairNeeded as problem:
        if problem.cause is Cause.CONFLICT:  # the later lines tell an agent what to do
            return failed(problem.cause, problem.explanation.partition("\n")[0])
        return failed(problem.cause, problem.explanation)


def _recommit(job: RunState, commit: str) -> str:
    """Return the same change on the target's tip, as a commit of this run."""
    tree = trees.tree_of(job.project.git, stack(job, commit, job.parent))
    if change := commit_draft(job, tree, message_for(job)):
        return change
    raise EndRun(failed(Cause.NO_CHANGE, "The commit changes nothing."))
