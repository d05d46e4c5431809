"""The steps of a manual run: a person replaces the agent and the review, but not the gates."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.landing.fingerprint import fingerprint
from executor.outcome import Cause, EndRun, RunResult, failed, last_work
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import commit_draft, message_for, stack
from executor.run.steps.doubts import record_doubts
from executor.run.steps.gates import run_gates_on_draft
from executor.run.steps.guard import guard
from executor.run.steps.hold_for_review import hold_for_review
from executor.run.steps.hooks import run_hooks
from executor.run.steps.lost_tests import find_lost_tests
from executor.run.steps.merge_queue import land_via_queue
from executor.run.steps.old_tests import run_old_tests
from storage.git import Git
from storage.ledger import runs, transitions


def deliver_manual(job: RunState, commit: str, report: Report) -> RunResult:
    job.report = report
    job.record_report()
    try:
        change = _recommit(job, commit)
        guard(job, change)
        hooked = run_hooks(job, change)
        examine = None
        if not job.run.is_undo:  # a revert only brings back what was there before
            if _are_alike(job.project.git, change, hooked):
                _inherit_evidence(job, commit)
            record_doubts(job, hooked)
            examine = partial(_examine, job, hooked)
        deliver = hold_for_review if job.shift.forge else land_via_queue
        return deliver(job, hooked, partial(run_gates_on_draft, job), examine)
    except RepairNeeded as problem:
        if problem.cause is Cause.CONFLICT:  # the later lines tell an agent what to do
            return failed(problem.cause, problem.explanation.partition("\n")[0])
        return failed(problem.cause, problem.explanation)


def _inherit_evidence(job: RunState, commit: str) -> None:
    """Start from the evidence of the run whose work this is, such as its review, if unaltered."""
    git = job.project.git
    with job.project.reading() as db:
        source = last_work(runs.of_issue(db, job.issue.id))
    if not (source and source.evidence and source.gates_passed and source.saved_ref):
        return
    if (saved := git.resolve(source.saved_ref)) and _are_alike(git, saved, commit):
        with job.recording() as db:
            transitions.inherit_evidence(db, job.run.id, source)


def _are_alike(git: Git, *commits: str) -> bool:
    return len({fingerprint(git, f"{it}^", it) for it in set(commits)}) == 1


def _examine(job: RunState, change: str) -> None:
    run_old_tests(job, change)
    find_lost_tests(job, change)


def _recommit(job: RunState, commit: str) -> str:
    """Return the same change on the target's tip, as a commit of this run."""
    tree = trees.tree_of(job.project.git, stack(job, commit, job.parent))
    if change := commit_draft(job, tree, message_for(job)):
        return change
    raise EndRun(failed(Cause.NO_CHANGE, "The commit changes nothing."))
