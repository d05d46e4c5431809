"""Pair each unaccepted landing that was undone with the commit that undid it."""

from executor.landing.target import Commit
from storage.ledger.runs import Run


def undone_pairs(waiting: list[Commit], lost: list[Run], landed: list[Run]) -> list[set[str]]:
    """Return the pairs, by `key_of`. A `git revert` on the target is matched by its subject."""
    undoers = {run.started_at: run.id for run in landed if run.is_undo}
    pairs = [{run.id, undoers[run.undone_at]} for run in landed if run.undone_at in undoers]
    standing: dict[str, Commit] = {}
    for commit in waiting:
        if commit.run_id:
            standing[f'Revert "{commit.subject}"'] = commit
        elif reverted := standing.pop(commit.subject, None):
            pairs.append({key_of(reverted), key_of(commit)})
    unaccepted = {*map(key_of, waiting), *(run.id for run in lost)}
    return [pair for pair in pairs if pair <= unaccepted]


def key_of(commit: Commit) -> str:
    return commit.run_id or commit.id
