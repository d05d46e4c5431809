"""Which landings the base has taken, by whatever means: a merge, a cherry-pick or a squash.

Only a merge can prove that a commit holds a change, and each costs several git calls. So git is
asked only where the commit has all the lines of the change.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from storage.errors import GitError
from storage.git import Git
from storage.ledger.landings.commits import Commit, commits, runs_in
from storage.ledger.landings.patches import Patch, patches

_ANYBODY = {
    f"GIT_{role}_{part}": "vc" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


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
    """Each new commit of the base is asked, so a landing stays taken if it is reverted later."""
    if not landings or footing == base or not (news := commits(git, base, f"^{footing}")):
        return set()
    named, reached = runs_in(news), {commit.id for commit in news}
    others = [it for it in landings if it.run_id not in named and it.id not in reached]
    if not others:
        return set(landings)
    theirs = zip(others, patches(git, (it.id for it in others)), strict=True)
    line = _Line([_Change(landing, patch.files, patch.net()) for landing, patch in theirs])
    for step in _steps(git, news, footing, base):
        if held := _held_by(git, step, line):
            line = _Line([it for it in line.changes if it.landing not in held])
    return set(landings) - {it.landing for it in line.changes}


def _steps(git: Git, news: list[Commit], footing: str, base: str) -> Iterator[_Step]:
    for commit, patch in zip(news, patches(git, (it.id for it in news)), strict=True):
        yield _Step(f"{commit.id}^", commit.id, patch)
    if len(news) > 1:  # a change may have come in pieces
        [whole] = patches(git, [" ".join(git.lines("rev-parse", base, footing))])
        yield _Step(footing, base, whole)


class _Line:
    """The landings that the base is not known to have, oldest first."""

    def __init__(self, changes: list[_Change]) -> None:
        self.changes = changes
        self.files = {file for change in changes for file in change.files}
        self._last_change = {line: at for at, change in enumerate(changes) for line in change.net}

    def likely_ends(self, start: int, patch: Patch) -> Iterator[int]:
        """Where a series of landings from `start` may end, for the patch to have all its lines.

        They cannot be asked one by one: a later landing may have rewritten an earlier one's lines.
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


def _held_by(git: Git, step: _Step, line: _Line) -> set[Commit]:
    """From each landing on, the longest series that the step brought as a whole."""
    held: set[Commit] = set()
    if step.patch.files.isdisjoint(line.files):
        return held
    landings, refuted = [it.landing for it in line.changes], set()
    for start, first in enumerate(landings):
        ends = [] if first in held else list(line.likely_ends(start, step.patch))
        for end in reversed(ends):
            if end in refuted and end not in (start, ends[-1]):
                continue  # or every pair of landings might be tried
            if _brought(git, step, f"{first.id}^", landings[end].id):
                held.update(landings[start : end + 1])
                break
            refuted.add(end)
    return held


def _brought(git: Git, step: _Step, since: str, change: str) -> bool:
    """An undo adds nothing to a base that never had the landing, yet no commit there brought it."""
    if not _adds_nothing(git, step.new, since, change):
        return False
    return not (git.resolve(step.old) and _adds_nothing(git, step.old, since, change))


def _adds_nothing(git: Git, commit: str, since: str, change: str) -> bool:
    tree = git("rev-parse", f"{commit}^{{tree}}")
    # Before 2.40, merge-tree cannot be told the merge base. A stand-in with that parent fixes it.
    stand_in = git.with_env(**_ANYBODY)("commit-tree", "-p", since, tree)
    merged = git.attempt("merge-tree", "--write-tree", "--no-messages", stand_in, change)
    if merged.status > 1 or not merged.output:
        raise GitError(f"`git merge-tree` failed: {merged.error}")
    return (merged.status, merged.output) == (0, tree)
