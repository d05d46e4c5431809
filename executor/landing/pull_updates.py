"""Combine a run's work with the branch of its pull request, to which people may have pushed.

A run's work is always one commit on the base with the whole change, and that is what the gates
judge. A ref notes which commit of the branch it includes, so that a later push is noticed.
"""

from collections.abc import Sequence

from executor import trees
from executor.landing.commits import message_of
from executor.landing.pull_branches import branch_of
from executor.outcome import ManualAction, last_work
from executor.trees import Merge
from storage.git import Git
from storage.ledger.forge.pulls import last_pushed
from storage.ledger.runs import Run
from storage.refs import INCLUDED


def branch_for(history: Sequence[Run], run: Run) -> str:
    """A pull request stays on the branch of the run that opened it, whoever revises it."""
    return branch_of(next(it.id for it in history if it.pull_request == run.pull_request))


def included_in(git: Git, history: Sequence[Run], run: Run) -> str | None:
    """Return the commit of the branch that the run's work includes, if this clone knows it.

    An approval delivers the held work before it, and a submission builds on what was pushed.
    """
    earlier = [it for it in history if it.attempt < run.attempt]
    if (known := git.resolve(INCLUDED + run.id)) or not run.is_manual:
        return known
    source = last_work(earlier) if run.errand == ManualAction.APPROVE else last_pushed(earlier)
    return included_in(git, earlier, source) if source else None


def note_included(git: Git, run_id: str, head: str) -> None:
    git("update-ref", INCLUDED + run_id, head)


def branch_on(git: Git, head: str, base: str) -> Merge:
    """Return the base with all that the branch has changed."""
    return trees.replay(git, head, base, since=git("merge-base", head, base))


def work_and_branch_on(git: Git, work: str, included: str | None, head: str, base: str) -> Merge:
    """Return the base with the work, and with what the branch has gained since `included`."""
    since = included or git("merge-base", head, work)
    news = trees.scratch_commit(git, trees.tree_of(git, head), since)  # `head` may be an amendment
    gained = trees.replay(git, news, work)
    both = trees.scratch_commit(git, gained.tree, head, merging=f"{work}^")
    tree, conflicts = branch_on(git, both, base)
    return Merge(tree, list(dict.fromkeys([*gained.conflicts, *conflicts])))


def on_top(git: Git, work: str, head: str) -> str:
    """Return a commit on `head` with the work's files. It merges the base, if that has moved."""
    base, tree = trees.parent_of(git, work), trees.tree_of(git, work)
    merging = None if git.is_ancestor(base, head) else base
    if not merging and tree == trees.tree_of(git, head):
        return head
    return trees.commit_tree(git, tree, head, message_of(git, work), merging=merging)
