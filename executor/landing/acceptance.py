"""Which landings the base has taken, by whatever means: a merge, a cherry-pick or a squash."""

from executor import trees
from executor.landing.message import runs_named
from executor.landing.target import Commit, commits
from storage.git import Git


def taken_by_base(git: Git, landings: list[Commit], footing: str, base: str) -> set[Commit]:
    """Each new commit of the base is asked, so a landing stays taken if it is reverted later."""
    if not landings:
        return set()
    news = commits(git, base, f"^{footing}")
    named = {run_id for commit in news for run_id in runs_named(commit.message)}
    reached = {commit.id for commit in news}
    taken = {each for each in landings if each.run_id in named or each.id in reached}
    paths = {each: _paths(git, each) for each in landings if each not in taken}
    for commit in news:
        if taken.issuperset(landings):
            break
        touched = _paths(git, commit)
        suspects = [each for each in paths if each not in taken and paths[each] & touched]
        if suspects:
            taken |= _squashed_into(git, commit, landings, suspects[0])
            taken |= {each for each in suspects if each in taken or _holds(git, commit, each, each)}
    return taken


def _squashed_into(git: Git, commit: Commit, landings: list[Commit], first: Commit) -> set[Commit]:
    """The longest run of landings that the commit holds as a whole.

    They cannot be asked one by one: a later landing may have rewritten an earlier one's lines.
    """
    row = landings[landings.index(first) :]
    for start in dict.fromkeys((landings[0], first)):
        for last in reversed(row):
            if _holds(git, commit, start, last):
                return set(landings[landings.index(start) : landings.index(last) + 1])
    return set()


def _holds(git: Git, commit: Commit, first: Commit, last: Commit) -> bool:
    if not trees.changed_paths(git, f"{first.id}^", last.id):
        return False  # landings that cancel out are in every commit, and prove nothing
    if not _adds_nothing(git, commit.id, first, last):
        return False
    # An undo adds nothing to a base that never had the landing, yet no commit there brought it.
    parent = git.resolve(f"{commit.id}^")
    return not (parent and _adds_nothing(git, parent, first, last))


def _adds_nothing(git: Git, commit: str, first: Commit, last: Commit) -> bool:
    merge = trees.replay(git, last.id, commit, since=f"{first.id}^")
    return not merge.conflicts and merge.tree == trees.tree_of(git, commit)


def _paths(git: Git, commit: Commit) -> set[str]:
    listing = ("-r", "-m", "--root", "--name-only", "--no-commit-id")
    return set(git.entries("diff-tree", *listing, commit.id))
