"""Which version a line was edited from, where git's history does not say."""

import math
from collections.abc import Sequence

from storage.codec import decode
from storage.jsonl.parts import differing, parts_of
from storage.jsonl.steps import Kind, Step


def time_of(line: str) -> int:
    return decode(line).updated_at


def guess(
    line: str,
    versions: Sequence[str],
    last: str | None,
    committed: str | None = None,
    *,
    by_git: bool = False,
) -> Step:
    """`versions` are ours, oldest first. `last` is the line that the file had before, which
    `committed` replaced meanwhile if the file was written `by_git`."""
    moment = time_of(line)
    others = [it for it in (committed, *reversed(versions)) if it]
    # An edit by hand leaves the time alone, and the merge driver adds a microsecond.
    same_time = [it for it in others if time_of(it) == moment]
    if last and time_of(last) == moment and not (by_git and committed in same_time):
        return _edited_from(last, line, same_time)
    if same_time:
        return Step(min(same_time, key=lambda it: _distance(it, line)), line)
    if committed and (by_git or not last or moment - 1 in map(time_of, others)):
        return Step(committed, line)
    if not last:
        return Step(line if moment < time_of(versions[0]) else None, line)
    if moment < time_of(last):
        return Step(last, line, Kind.UNDO if committed else Kind.OLD)
    return _edited_from(last, line, others)


def nearest(line: str, versions: Sequence[str]) -> str:
    """The latest of the versions that take the fewest changes, but some, to become the line."""
    return min(reversed(versions), key=lambda it: _distance(it, line) or math.inf)


def _edited_from(last: str, line: str, others: Sequence[str]) -> Step:
    """A line that is another version plus an edit may have been made from that one instead."""
    fewest = min((_distance(it, line) for it in others), default=0)
    return Step(last, line, Kind.UNDO if 0 < fewest < _distance(last, line) else Kind.EDIT)


def _distance(version: str, line: str) -> int:
    one, other = decode(version), decode(line)
    # Earlier versions are kept without their comments, so only the time tells which are new.
    remarks = any(str(it.get("created_at")) > one.text("updated_at") for it in other.comments)
    return len(differing(parts_of(one), parts_of(other))) + remarks
