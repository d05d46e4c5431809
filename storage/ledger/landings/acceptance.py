"""Find the landings that the base has taken, by whatever means: a merge, a cherry-pick or a squash.

Only a merge can prove that a commit holds a change, and each costs several git calls. So git is
asked only where the commit has all the lines of the change.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from storage.git import Git
from storage.ledger.landings.commits import Commit, commits, merge_change, runs_in
from storage.ledger.landings.patches import Patch, patches


class _Change(NamedTuple):
    landing: Commit
    files: set[str]
    net: dict[str, int]


class _Step(NamedTuple):
    """A move of the base."""

    old: str
    new: str
    patch: Patch


def taken_by_base(git: Git, landings: list[Commit], footing: str, base: str) -> set[Commit]:
    """Return the landings that the base has taken since the fork point, `footing`.

    Each new commit of the base is checked, so a landing stays taken if it is reverted later.
    """
    if not landings or footing == base or not (new_commits := commits(git, base, f"^{footing}")):
        return set()
    named, reached = runs_in(new_commits), {commit.id for commit in new_commits}
    others = [it for it in landings if it.run_id not in named and it.id not in reached]
    if not others:
        return set(landings)
    theirs = zip(others, patches(git, (it.id for it in others)), strict=True)
    pending = _Pending([_Change(landing, patch.files, patch.net()) for landing, patch in theirs])
    for step in _steps(git, new_commits, footing, base):
        if held := _held_by(git, step, pending):
            pending = _Pending([it for it in pending.changes if it.landing not in held])
    return set(landings) - {it.landing for it in pending.changes}


def _steps(git: Git, new_commits: list[Commit], fork_point: str, base: str) -> Iterator[_Step]:
    for commit, patch in zip(new_commits, patches(git, (it.id for it in new_commits)), strict=True):
        yield _Step(f"{commit.id}^", commit.id, patch)
    if len(new_commits) > 1:  # a change may have come in pieces
        [whole] = patches(git, [" ".join(git.lines("rev-parse", base, fork_point))])
        yield _Step(fork_point, base, whole)


class _Pending:
    """The landings that the base is not known to have, oldest first."""

    def __init__(self, changes: list[_Change]) -> None:
        self.changes = changes
        self.files = {file for change in changes for file in change.files}
        self._last_change = {line: at for at, change in enumerate(changes) for line in change.net}

    def likely_ends(self, start: int, patch: Patch) -> Iterator[int]:
        """Yield where a series of landings from `start` may end, if the patch has all its lines.

        They cannot be checked one by one: a later landing may have rewritten an earlier one's
        lines.
        """
        net: Counter[str] = Counter()
        uncovered, effective, overlaps = set(), 0, False
        for at in range(start, len(self.changes)):
            overlaps |= not patch.files.isdisjoint(self.changes[at].files)
            for line, change in self.changes[at].net.items():
                effective += bool(net[line] + change) - bool(net[line])
                net[line] += change
                if patch.covers(line, net[line]):
                    uncovered.discard(line)
                elif self._last_change[line] == at:
                    return
                else:
                    uncovered.add(line)
            if overlaps and not uncovered and (effective or at == start):
                yield at


def _held_by(git: Git, step: _Step, pending: _Pending) -> set[Commit]:
    """Return the landings that the step brought: from each on, the longest whole series."""
    held: set[Commit] = set()
    if step.patch.files.isdisjoint(pending.files):
        return held
    landings, refuted = [it.landing for it in pending.changes], set()
    for start, first in enumerate(landings):
        ends = [] if first in held else list(pending.likely_ends(start, step.patch))
        for end in reversed(ends):
            if end in refuted and end not in (start, ends[-1]):
                continue  # or every pair of landings might be tried
            if _brought(git, step, f"{first.id}^", landings[end].id):
                held.update(landings[start : end + 1])
                break
            refuted.add(end)
    return held


def _brought(git: Git, step: _Step, since: str, change: str) -> bool:
    """Return whether the base has the change after the step, and did not have it before.

    An undo adds nothing to a base that never had the landing, yet no commit there brought it.
    """
    if not _adds_nothing(git, step.new, since, change):
        return False
    return not (git.resolve(step.old) and _adds_nothing(git, step.old, since, change))


def _adds_nothing(git: Git, commit: str, since: str, change: str) -> bool:
    tree, conflicts = merge_change(git, change, commit, since)
    return not conflicts and tree == git("rev-parse", f"{commit}^{{tree}}")
