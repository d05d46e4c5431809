"""Merge a step, the difference between a line and its ancestor, into our version of an issue.

A change that we have had before is skipped, so a rebase or a stash cannot bring back a value that
we have since replaced. The rest is merged field by field, by `merge.merge_issue`.
"""

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from itertools import dropwhile
from typing import NamedTuple

from storage import times
from storage.codec import decode
from storage.jsonl.merge import all_comments, is_same, merge_issue, superseding
from storage.jsonl.parts import STATUS, Parts, differing, parts_of, with_parts
from storage.model import CLOSED, Issue


class Kind(Enum):
    EDIT = auto()  # an ordinary change: merged three ways
    UNDO = auto()  # maybe unintended, like a revert: reopens nothing, comments on what it undoes
    OLD = auto()  # dated before ours, and of unknown origin: its values only go into a comment


class Step(NamedTuple):
    """The change from `ancestor` to `line`, and how far to trust it."""

    ancestor: str | None  # None if the two have no version in common
    line: str
    kind: Kind = Kind.EDIT
    merged_from: tuple[str, ...] = ()  # a merge's parents, whose changes earlier steps applied


def apply_steps(steps: Sequence[Step], ours: Issue, past: Sequence[str]) -> Issue:
    """Return `ours` with the steps merged in. `past` is our earlier versions, oldest first."""
    fork = min((decode(it.ancestor).updated_at for it in steps if it.ancestor), default=0)
    versions = list(map(decode, past))
    held_since_fork = [parts_of(it) for it in versions if it.updated_at >= fork]
    for step in steps:
        before, ours = ours, _apply_step(step, ours, held_since_fork)
        if repeated := _possibly_rebased_changes(step, versions):
            lost = with_parts(ours, repeated, of=before)
            lost = lost.changed(updated_at=before.text("updated_at"))
            ours = _dated_after(superseding(ours, lost, with_removals=True), ours)
    return ours


def _possibly_rebased_changes(step: Step, past: list[Issue]) -> set[Hashable]:
    """Return the changes that a step, dated as by the merge driver, repeats from our past.

    A rebase does that, but so may a person whose clock is behind. So the changes are taken, and a
    comment keeps what they replaced.
    """
    if not step.ancestor:
        return set()
    base, theirs = decode(step.ancestor), decode(step.line)
    if theirs.updated_at != base.updated_at + 1:
        return set()
    return _seen_changes(step._replace(merged_from=()), base, theirs, list(map(parts_of, past)))


def _apply_step(step: Step, ours: Issue, held_since_fork: list[Parts]) -> Issue:
    theirs = decode(step.line)
    if step.kind is Kind.OLD:
        return _dated_after(superseding(ours, theirs), ours)
    if step.ancestor is None:
        return merge_issue(None, ours, theirs)
    base = decode(step.ancestor)
    if step.kind is Kind.EDIT and not step.merged_from and is_same(base, ours):
        comments = all_comments(theirs.comments, ours.comments)
        if comments == theirs.comments:
            return theirs
    base = with_parts(base, _seen_changes(step, base, theirs, held_since_fork), of=theirs)
    merge = _merge_undo if step.kind is Kind.UNDO else _merge_edit
    return merge(base, ours, theirs)


def _seen_changes(
    step: Step, base: Issue, theirs: Issue, held_since_fork: list[Parts]
) -> set[Hashable]:
    """Return the step's changes that we have had already: a rebase or a stash repeats them."""
    before, after = parts_of(base), parts_of(theirs)
    parents = [parts_of(decode(line)) for line in step.merged_from]

    def was_seen(key: Hashable) -> bool:
        since = dropwhile(lambda version: version.get(key) != before.get(key), held_since_fork)
        return any(version.get(key) == after.get(key) for version in (*since, *parents))

    return set(filter(was_seen, differing(before, after)))


def _merge_edit(base: Issue, ours: Issue, theirs: Issue) -> Issue:
    merged = merge_issue(base, ours, theirs)
    if is_same(merged, theirs):
        return theirs
    brings_nothing = is_same(merged.changed(updated_at=ours.text("updated_at")), ours)
    return ours if brings_nothing and ours.updated_at >= theirs.updated_at else merged


def _merge_undo(base: Issue, ours: Issue, theirs: Issue) -> Issue:
    """Merge an undo. A comment keeps the values that it undid, and a closed issue stays closed."""
    refused = None
    if ours.status == CLOSED == base.status and STATUS in differing(*map(parts_of, (base, theirs))):
        base = with_parts(base, {STATUS}, of=theirs)
        refused = Issue({name: theirs.fields[name] for name in ("id", "status", "updated_at")})
    merged = _merge_edit(base, ours, theirs)
    noted = superseding(merged, ours)
    return _dated_after(superseding(noted, refused) if refused else noted, merged)


def _dated_after(issue: Issue, earlier: Issue) -> Issue:
    if issue == earlier:
        return earlier
    return issue.changed(updated_at=times.format_utc(earlier.updated_at + 1))
