"""Ask git whether a run landed. Its answer overrides the result that the run reported."""

from dataclasses import replace

from executor.agents.report import Report
from executor.landing.backends import recorded_backend
from executor.landing.backends.base import Backend
from executor.landing.message import find_landing
from executor.landing.pins import release_drafts
from executor.landing.saved_work import ONLY_HERE
from executor.outcome import AWAITS_MERGE, Cause, Outcome, RunResult, failed, interrupted
from executor.project import Project
from executor.project.store import Store
from executor.sandbox.worktree import saved_ref
from storage.errors import GitError
from storage.ledger.runs import Run
from storage.refs import backup_of


def reconcile_with_git(project: Project, run: Run, ending: RunResult) -> tuple[RunResult, Run]:
    """Return the run's true result and its updated record. Push its work if it did not land."""
    git, ref, backend = project.git, saved_ref(run.id), recorded_backend(project, run.target)
    release_drafts(project, run)
    if run.pull_request:
        return AWAITS_MERGE, replace(run, saved_ref=ref)
    if outcome := _landed_as(project, backend, run):
        if not run.accepted_at:
            git.attempt("update-ref", backup_of(backend.ref), backend.ref)
        git.attempt("update-ref", "-d", ref)  # a spare copy: if git is busy, expiry takes it later
        summary = Report.model_validate_json(run.report).summary if run.report else ""
        return RunResult(Outcome(outcome), detail=summary), run
    if ending.outcome == run.intended_outcome:  # a replay that drops a landing clears its intent
        ending = interrupted(Cause.SUPERSEDED, f"{run.target} was deleted or reset as it landed.")
    elif ending.outcome is Outcome.LANDED:
        ending = failed(Cause.CONFLICT, "The base moved, and the change no longer applied.")
    try:
        backend.push_saved_work(run)
    except GitError as fault:  # no reason to lose the result; the push is tried again later
        project.warn(ONLY_HERE.format(fault), run)
    return ending, replace(run, commit_id=None, saved_ref=ref if git.resolve(ref) else None)


def _landed_as(project: Store, backend: Backend, run: Run) -> str | None:
    def is_on_target() -> bool:
        since = (backend.ref, f"^{run.commit_id}^")
        return bool(run.intended_outcome and find_landing(project.git, run.id, *since))

    if run.accepted_at or is_on_target():
        return run.intended_outcome
    # Its push may still be on the way, or its executor may wake up.
    may_still_land = run.intended_outcome or run.executor_id != project.executor_id
    if may_still_land and backend.fence_off(run) and is_on_target():
        return run.intended_outcome
    return None
