"""Turn the agent's changes into one commit, and move that commit onto other parents."""

import shutil

from executor import trees
from executor.landing.commits import message_of
from executor.landing.pins import pin_draft
from executor.landing.references import left_open
from executor.outcome import Cause, EndRun, Outcome, failed
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.conflicts import CONFLICT as CONFLICT
from executor.run.steps.conflicts import explain_conflict
from executor.run.steps.message import compose_message
from executor.sandbox.staging import Staged
from storage.ledger.events import EventKind, RunStage
from storage.terminal import some_of

IN_A_SUBMODULE = """\
Changes inside a submodule cannot land, since a commit holds only the submodule's pin: {files}.
They are taken out of the sandbox, and kept in {folder}.
Do without them, or report the change that the submodule needs as a blocker."""
REFUSED = """\
The change holds files that may not land, such as {first}:
{files}
They are taken out of the sandbox. Do without them, or make them so that they can land."""
MOST_LISTED = 20


def commit_work(job: RunState) -> str | None:
    """Commit the agent's changes. Return None if it changed nothing that could land."""
    job.log_event(EventKind.STAGE, "the guard and the hooks", stage=RunStage.COMMIT)
    git, worktree = job.project.git, job.sandbox.worktree
    if not worktree.exists:
        raise EndRun(failed(Cause.AGENT_ERROR, "The agent removed its own working directory."))
    worktree.detach(job.parent)  # had the agent checked the target out, landing would wait for ever
    staged = worktree.stage()
    tree = staged.tree
    _warn_of_what_stays_out(job, staged)
    if staged.refused:
        _set_draft(job, tree)
        first = next(iter(staged.refused))
        raise RepairNeeded(Cause.REJECTED, REFUSED.format(first=first, files=staged.refusals))
    if marked := trees.with_conflict_markers(git, job.parent, tree):
        raise _conflict(job, tree, marked)
    if job.conflict and job.conflict.tree == tree:  # git had no place for markers, and chose a side
        raise _conflict(job, tree, job.conflict.conflicts)
    if edits := worktree.edits_in_submodules():
        raise _edited_submodules(job, tree, edits)
    commit = commit_draft(job, tree, compose_message(job, tree))
    job.sandbox.open_for_editing(None)
    return commit


def stack(job: RunState, change: str, onto: str) -> str:
    """Replay the change on `onto`, and make those the run's draft and parent.

    The run's saved ref stays on the original commit.
    """
    git = job.project.git
    job.parent = onto
    if trees.parent_of(git, change) == onto:
        job.draft = change
        return leave_issue_open(job) if job.intended_outcome is Outcome.PARTIAL else change
    merge = trees.replay(git, change, onto)
    if merge.conflicts:
        job.conflict = merge
        raise _conflict(job, merge.tree, merge.conflicts, change)
    if merge.tree == trees.tree_of(git, onto):
        raise EndRun(failed(Cause.NO_CHANGE, "The same change has reached the target meanwhile."))
    job.draft = trees.commit_tree(git, merge.tree, onto, _message_now(job, change))
    pin_draft(git, job.run.id, job.draft)
    return job.draft


def leave_issue_open(job: RunState) -> str:
    """Reword the draft of work that has turned out partial, so that it closes nothing."""
    git = job.project.git
    if (message := _message_now(job, job.draft)) != message_of(git, job.draft):
        job.draft = trees.commit_tree(git, trees.tree_of(git, job.draft), job.parent, message)
        pin_draft(git, job.run.id, job.draft)
    return job.draft


def commit_draft(job: RunState, tree: str, message: str) -> str | None:
    """Commit the tree and keep it under the run's ref, unless it changes nothing."""
    git = job.project.git
    if tree == trees.tree_of(git, job.parent):
        return None
    job.draft = trees.commit_tree(git, tree, job.parent, message)
    job.sandbox.worktree.keep(job.draft)
    return job.draft


def message_for(job: RunState) -> str:
    """Return the message for the run's draft."""
    return compose_message(job, job.draft)


def _message_now(job: RunState, commit: str) -> str:
    """Return the commit's message, which a review since then may have made untrue."""
    message = message_of(job.project.git, commit)
    return left_open(message, job.issue) if job.intended_outcome is Outcome.PARTIAL else message


def _set_draft(job: RunState, tree: str) -> None:
    """Make the tree the starting point of the next repair round."""
    job.draft = trees.scratch_commit(job.project.git, tree, job.parent)
    pin_draft(job.project.git, job.run.id, job.draft)


def _warn_of_what_stays_out(job: RunState, staged: Staged) -> None:
    if staged.ignored:
        files = some_of(staged.ignored, MOST_LISTED)
        job.warn(f"Not committed, since your own ignore rules cover them: {files}")
    if staged.built:
        places = some_of(staged.built, MOST_LISTED)
        job.warn(f"Not committed, since a build writes there (add them to .gitignore): {places}")
    if edited := job.sandbox.worktree.edited_artefacts():
        files = some_of(edited, MOST_LISTED)
        job.warn(f"Edits to these are not committed, since set-up makes them: {files}")


def _edited_submodules(job: RunState, tree: str, paths: list[str]) -> RepairNeeded:
    _set_draft(job, tree)
    folder = job.project.logs(job.run.id) / "submodule-edits"
    for path in paths:
        if (file := job.sandbox.path / path).is_file() and file.resolve() == file:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / path)
    files = some_of(paths, MOST_LISTED)
    return RepairNeeded(Cause.REJECTED, IN_A_SUBMODULE.format(files=files, folder=folder))


def _conflict(
    job: RunState, tree: str, files: list[str], change: str | None = None
) -> RepairNeeded:
    _set_draft(job, tree)
    return RepairNeeded(Cause.CONFLICT, explain_conflict(job.project, files, job.parent, change))
