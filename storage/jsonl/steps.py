"""Applying to our version of an issue what was changed between two other versions."""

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
    EDIT = auto()
    UNDO = auto()  # may not be meant, as in a revert: it reopens nothing, and overwrites nothing
    OLD = auto()  # dated before ours, and of unknown origin: its values only go into a comment


class Step(NamedTuple):
    ancestor: str | None
    line: str
    kind: Kind = Kind.EDIT
    merged_from: tuple[str, ...] = ()  # versions whose changes earlier steps have brought


def applied(steps: Sequence[Step], ours: Issue, past: Sequence[str]) -> Issue:
    """`past` is the versions that we held before `ours`, oldest first."""
    fork = min((decode(it.ancestor).updated_at for it in steps if it.ancestor), default=0)
    versions = list(map(decode, past))
    held = [parts_of(it) for it in versions if it.updated_at >= fork]
    for step in steps:
        before, ours = ours, _applied(step, ours, held)
        if repeated := _maybe_replayed(step, versions):
            lost = with_parts(ours, repeated, of=before)
            lost = lost.changed(updated_at=before.text("updated_at"))
            ours = _dated_after(superseding(ours, lost, with_removals=True), ours)
    return ours


def _maybe_replayed(step: Step, past: list[Issue]) -> set[Hashable]:
    """The changes that it repeats from before its ancestor, if it is dated as by the merge driver.

    A rebase does that, but so may a person whose clock is behind.
    """
    if not step.ancestor:
        return set()
    base, theirs = decode(step.ancestor), decode(step.line)
    if theirs.updated_at != base.updated_at + 1:
        return set()
    return _old_news(step._replace(merged_from=()), base, theirs, list(map(parts_of, past)))


def _applied(step: Step, ours: Issue, held: list[Parts]) -> Issue:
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
    base = with_parts(base, _old_news(step, base, theirs, held), of=theirs)
    return _undone(base, ours, theirs) if step.kind is Kind.UNDO else _merged(base, ours, theirs)


def _old_news(step: Step, base: Issue, theirs: Issue, held: list[Parts]) -> set[Hashable]:
    """The step's changes that we have had already, as a rebase or a stash brings them again."""
    before, after = parts_of(base), parts_of(theirs)
    parents = [parts_of(decode(line)) for line in step.merged_from]

    def was_had(key: Hashable) -> bool:
        since = dropwhile(lambda version: version.get(key) != before.get(key), held)
        return any(version.get(key) == after.get(key) for version in (*since, *parents))

    return set(filter(was_had, differing(before, after)))


def _merged(base: Issue, ours: Issue, theirs: Issue) -> Issue:
    merged = merge_issue(base, ours, theirs)
    if is_same(merged, theirs):
        return theirs
    brings_nothing = is_same(merged.changed(updated_at=ours.text("updated_at")), ours)
    return ours if brings_nothing and ours.updated_at >= theirs.updated_at else merged


def _undone(base: Issue, ours: Issue, theirs: Issue) -> Issue:
    refused = None
    if ours.status == CLOSED == base.status and STATUS in differing(*map(parts_of, (base, theirs))):
        base = with_parts(base, {STATUS}, of=theirs)
        refused = Issue({name: theirs.fields[name] for name in ("id", "status", "updated_at")})
    merged = _merged(base, ours, theirs)
    noted = superseding(merged, ours)
    return _dated_after(superseding(noted, refused) if refused else noted, merged)


def _dated_after(issue: Issue, earlier: Issue) -> Issue:
    if issue == earlier:
        return earlier
    return issue.changed(updated_at=times.format_utc(earlier.updated_at + 1))
