"""Whatever the agent did to the files becomes one commit."""

from executor import trees
from executor.landing.message import commit_message
from executor.outcome import Cause, Halt, failed
from executor.steps.job import Job, Setback
from storage.errors import GitError

CONFLICT = """\
Other work has landed meanwhile, and yours conflicts with it in: {files}.
The files now hold both, with git's conflict markers where they could be placed. Keep what both
sides meant to do, and remove every marker."""


def commit_work(job: Job) -> str | None:
    """The commit to land, or None if the agent changed nothing that could land."""
    git, worktree = job.project.git, job.sandbox.worktree
    if not worktree.exists:
        raise Halt(failed(Cause.AGENT_ERROR, "The agent removed its own working directory."))
    worktree.detach(job.parent)  # had the agent checked the target out, landing would wait for ever
    try:
        tree = worktree.snapshot()
    except GitError as error:
        worktree.save()  # raises too if the fault is the machine's
        raise Halt(failed(Cause.AGENT_ERROR, f"Its files cannot be committed. {error}")) from error
    if marked := trees.with_conflict_markers(git, job.parent, tree):
        raise _conflict(job, tree, marked)
    commit = _commit(job, tree)
    job.sandbox.open_for_editing(None)
    return commit


def catch_up(job: Job, commit: str) -> str:
    """The same change, on the target as it is now."""
    job.parent = job.shift.target.tip()
    merge = trees.replay(job.project.git, commit, job.parent)
    if merge.conflicts:
        raise _conflict(job, merge.tree, merge.conflicts)
    if moved := _commit(job, merge.tree):
        return moved
    raise Halt(failed(Cause.NO_CHANGE, "The same change has reached the target meanwhile."))


def _commit(job: Job, tree: str) -> str | None:
    git, template = job.project.git, job.project.settings.commit_subject
    if tree == trees.tree_of(git, job.parent):
        return None
    gated = bool(job.shift.plan.gates)
    message = commit_message(template, job.issue, job.run.id, job.report.summary, gated=gated)
    job.draft = trees.commit_tree(git, tree, job.parent, message)
    job.sandbox.worktree.keep(job.draft)
    return job.draft


def _conflict(job: Job, tree: str, files: list[str]) -> Setback:
    job.draft = trees.scratch_commit(job.project.git, tree, job.parent)
    return Setback(Cause.CONFLICT, CONFLICT.format(files=", ".join(files)))
