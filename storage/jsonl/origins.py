"""Guess which version a line was edited from, where git's history does not say.

The evidence is `updated_at` first, then the number of changes between the two. A doubtful guess
gives an UNDO or OLD step, so that a comment keeps whichever value loses.
"""

import math
from collections.abc import Sequence

from storage.codec import decode
from storage.jsonl.parts import differing, parts_of
from storage.jsonl.steps import Kind, Step


def updated_at(line: str) -> int:
    return decode(line).updated_at


def guess_step(
    line: str,
    versions: Sequence[str],
    previous: str | None,
    committed: str | None = None,
    *,
    by_git: bool = False,
) -> Step:
    """Return the step from the likeliest ancestor to `line`.

    `versions` are ours, oldest first. `previous` is the line that the file had before, which
    `committed` replaced meanwhile if the file was written `by_git`.
    """
    moment = updated_at(line)
    others = [it for it in (committed, *reversed(versions)) if it]
    # An edit by hand leaves the time alone, and the merge driver adds a microsecond.
    same_time = [it for it in others if updated_at(it) == moment]
    if previous and updated_at(previous) == moment and not (by_git and committed in same_time):
        return _edited_from(previous, line, same_time)
    if same_time:
        return Step(min(same_time, key=lambda it: _distance(it, line)), line)
    if committed and (by_git or not previous or moment - 1 in map(updated_at, others)):
        return Step(committed, line)
    if not previous:  # a line from before our first version brings no change
        return Step(line if moment < updated_at(versions[0]) else None, line)
    if moment < updated_at(previous):
        return Step(previous, line, Kind.UNDO if committed else Kind.OLD)
    return _edited_from(previous, line, others)


def nearest_version(line: str, versions: Sequence[str]) -> str:
    """Return the latest of the versions that differ least from the line, but do differ."""
    return min(reversed(versions), key=lambda it: _distance(it, line) or math.inf)


def _edited_from(previous: str, line: str, others: Sequence[str]) -> Step:
    """Return the step from `previous`: an UNDO if the line is closer to another version, since it
    may have been edited from that one instead."""
    fewest = min((_distance(it, line) for it in others), default=0)
    return Step(previous, line, Kind.UNDO if 0 < fewest < _distance(previous, line) else Kind.EDIT)


def _distance(version: str, line: str) -> int:
    """Count the parts in which the two differ. New comments count as one."""
    one, other = decode(version), decode(line)
    # Earlier versions are kept without their comments, so only the time tells which are new.
    since = one.text("updated_at")
    has_new_comments = any(str(it.get("created_at")) > since for it in other.comments)
    return len(differing(parts_of(one), parts_of(other))) + has_new_comments
