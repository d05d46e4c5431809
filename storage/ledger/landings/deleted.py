"""Find what a person did with a target's landings before deleting it, as far as git shows."""

from collections import Counter

from storage import times
from storage.git import Git
from storage.ledger.landings.commits import Commit, commits
from storage.ledger.landings.patches import Patch, patches
from storage.ledger.runs import Run


def with_reverts(git: Git, missing: list[Commit], backup: str, base: str) -> list[Commit]:
    """Add to the landings each `git revert` of one that no branch has, so that it stays undone."""
    sources = ("--ignore-missing", "--reflog", backup, "--not", base, "--branches", "--")
    found = commits(git, "--extended-regexp", '--grep=^(Revert|Reapply) "', *sources)
    latest = {  # an amended revert is in the reflog twice
        revert.subject: revert
        for revert in found
        for landing in missing
        if f'"{landing.subject}"' in revert.subject and git.is_ancestor(landing.id, revert.id)
    }
    if not latest:
        return missing
    wanted = {it.id for it in (*missing, *latest.values())}
    history = commits(git, "--topo-order", *sorted(wanted), f"^{base}", "--")
    return [it for it in history if it.id in wanted]


def squashed_with_edits(git: Git, missing: list[Commit], base: str) -> set[Commit]:
    """Return the landings of which one commit of the base has most of the change.

    Only lines that no other landing has are evidence, since landings can look much alike.
    """
    new_commits = commits(git, base, f"^{missing[0].id}^")
    steps = list(patches(git, (it.id for it in new_commits)))
    changes = dict(zip(missing, patches(git, (it.id for it in missing)), strict=True))
    uses = Counter(line for change in changes.values() for line in change.net())
    found = set()
    for landing, change in changes.items():
        own = {it: by for it, by in change.net().items() if uses[it] == 1 and _has_words(it)}
        if any(_has_most(step, own) for step in steps if not step.files.isdisjoint(change.files)):
            found.add(landing)
    return found


def possibly_squashed(git: Git, lost: list[Run], base: str) -> list[Run]:
    """Return the runs that are older than the base's latest commit."""
    latest = git("log", "-1", "--no-show-signature", "--format=%cI", base, "--")
    return [run for run in lost if run.ended_at and run.ended_at < times.parse(latest)]


def _has_most(step: Patch, lines: dict[str, int]) -> bool:
    """Return whether the step changes more than half of the lines.

    Removed lines count only if none is added: any rewrite of a line removes the old one.
    """
    evidence = {line: by for line, by in lines.items() if by > 0} or lines
    return 2 * sum(step.covers(line, by) for line, by in evidence.items()) > len(evidence)


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, line))
