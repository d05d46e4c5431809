"""Run the repository's commit hooks in the sandbox: on trial before the work, and on the change."""

from functools import partial

from executor import trees
from executor.configuration.globs import matches
from executor.gates.runner import is_green
from executor.landing.target import message_of
from executor.outcome import Cause, EndRun, failed, interrupted
from executor.run.hook_trial import HookTrial
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import commit_draft
from executor.run.steps.guard import guard
from executor.run.steps.reword_message import accepted_message
from executor.sandbox.hook_runner import HookRunner, Rejection
from executor.sandbox.hooks import OR_SKIP as OR_SKIP
from storage.ledger.events import EventKind, RunStage

CHANGES_HOOKS = "{path}: alters the commit hooks"


def try_hooks(job: RunState) -> None:
    """Before an executor first pays an agent, end the run if the hooks would reject any change."""
    if _has_hooks(job) and not job.shift.hooks_passed_trial.is_set():
        _trial(job)
        _set_up(job, job.parent)
        job.sandbox.worktree.fill(job.parent)  # what set-up edits is not the agent's
        job.shift.hooks_passed_trial.set()


def run_hooks(job: RunState, commit: str) -> str:
    """Return the commit as the hooks leave it. A repository without hooks costs no git call."""
    if not _has_hooks(job):
        return commit
    if not job.is_manual and (altered := _altered_hooks(job, commit)):
        job.findings |= {CHANGES_HOOKS.format(path=it): Cause.PROTECTED_PATH for it in altered}
        return commit  # a hook that the agent rewrote has no say
    if failure := job.gates.prepare(commit):
        raise RepairNeeded(Cause.GATE, failure.explanation, failure)
    job.log_event(EventKind.STAGE, "the hooks", stage=RunStage.COMMIT)
    project, hooks = job.project, job.shift.hooks
    runner = HookRunner(job.sandbox, hooks)
    runner.stage(commit, on=job.parent)
    for name in sorted({*hooks.present(project.root)} - {*runner.present}):
        job.warn(f"The {name} hook did not run: the sandbox has none in {hooks.folder}.")
    tree, message = before = trees.tree_of(project.git, commit), message_of(project.git, commit)
    try:
        tree = runner.judge_files(tree)
    except Rejection as rejection:
        _rule_out_the_hooks(job)
        raise RepairNeeded(Cause.REJECTED, str(rejection)) from None
    if tree == trees.tree_of(project.git, job.parent):
        raise EndRun(failed(Cause.NO_CHANGE, "The pre-commit hook undid the whole change."))
    message = accepted_message(job, runner, tree, message, partial(_rule_out_the_hooks, job))
    if runner.warning:
        job.warn(runner.warning)
    if (tree, message) == before:
        return commit
    amended = commit_draft(job, tree, message)
    assert amended
    guard(job, amended)
    return amended


def _has_hooks(job: RunState) -> bool:
    project = job.project
    return project.settings.commit_hooks and job.shift.hooks.are_in(project.root, job.sandbox.path)


def _rule_out_the_hooks(job: RunState) -> None:
    """A hook may break during the night: try it before the first repair, and before failing."""
    if not job.is_manual and job.repairs_left in (job.project.settings.repairs, 0):
        _set_up(job, job.parent)
        _trial(job)
        job.gates.prepare(job.draft)  # so that the agent can see the failure


def _trial(job: RunState) -> None:
    job.log_event(EventKind.STAGE, "trying the hooks on a trial commit", stage=RunStage.SET_UP)
    trial, plan = HookTrial(job.sandbox, job.shift.hooks, job.parent), job.shift.plan
    # On a red target, a hook that runs the tests rightly rejects all but the fix.
    if not plan.gates or is_green(job.project, plan, job.parent):
        trial.try_files()
    trial.try_messages(job.issue)


def _set_up(job: RunState, commit: str) -> None:
    if failure := job.gates.prepare(commit):
        raise EndRun(interrupted(Cause.ENVIRONMENT, failure.explanation))


def _altered_hooks(job: RunState, commit: str) -> list[str]:
    changed = job.shift.hooks.among(trees.changed_paths(job.project.git, job.parent, commit))
    return [path for path in changed if not matches(path, job.project.settings.guard.allow)]
