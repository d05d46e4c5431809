"""Merge two sets of new entries in a changelog, which git calls a conflict if they are adjacent.

An undo takes its own entries out from among the others in the same way.
An entry stays under the very headings that its author put it under. Any doubt is left a conflict.
"""

import re
from itertools import pairwise

from executor.merging.outline import Block, Kind, outline

_NAME = re.compile(
    r"(change[-_]?log([-_][\w.]+)?|changes|history|news|release[-_]?notes|releases|whats[-_]?new)"
    r"\.(md|markdown|rst|txt|adoc)|change[-_]?log|changes|history|news|release[-_]?notes",
    re.IGNORECASE,
)
_NAMES_A_VERSION = re.compile(r"\d|unreleased", re.IGNORECASE)


def is_changelog(path: str) -> bool:
    return bool(_NAME.fullmatch(path.rpartition("/")[2]))


def merge_entries(*, before: str, after: str, onto: str, shared: str) -> str | None:
    """Do to `onto` what a change only added, or only removed, or return None if that is unsafe.

    `shared` is the text at the last commit that both sides have. It differs from `before` where
    `onto` leaves out a landing that came before the change, whose entries were then never removed.
    """
    old, new, merged = outline(before), outline(after), outline(onto)
    had, has = set(old), set(merged)
    if removed := _only_removed(old, new):
        return _without(removed, onto, new)
    if [block for block in new if block in had] != old:
        return None  # the change did more than add
    added = [block for block in new if block not in had]
    missing = [block for block in added if block not in has]
    if not added or _was_rewritten(added, outline(shared), has):
        return None
    if _is_ambiguous(added, missing, has - had):
        return None
    gaps = _Gaps(merged, new)
    for position, block in enumerate(new):
        if block not in has and any(block == it or block.heads(it) for it in missing):
            if _rivals_a_release(block, has - had):
                return None
            merged.insert(_place(block, new[:position], merged, set(new)), block)
    return _written(merged, gaps, onto) if missing else onto


def _only_removed(old: list[Block], new: list[Block]) -> set[Block]:
    """Return what the change removed, if that is all that it did."""
    removed = set(old) - set(new)
    return removed if [block for block in old if block not in removed] == new else set()


def _without(removed: set[Block], onto: str, new: list[Block]) -> str | None:
    """Take the entries out of `onto`, with each of their headings that no other entry needs."""
    blocks = outline(onto)
    twins = {(it.under, it.words) for it in blocks if it.repeat}
    if not removed <= set(blocks) or any((it.under, it.words) in twins for it in removed):
        return None  # edited, released, or not to be told from another
    staying = [it for it in blocks if it not in removed]
    kept = [it for it in blocks if it not in removed or any(map(it.heads, staying))]
    return _written(kept, _Gaps(blocks, new), onto) if kept else None


def _written(blocks: list[Block], gaps: "_Gaps", onto: str) -> str | None:
    """Return the text, or None if something would end up under another heading."""
    text = gaps.join(blocks) + onto[len(onto.rstrip()) :].partition("\n")[2]
    return text if outline(text) == blocks else None


def _was_rewritten(added: list[Block], shared: list[Block], has: set[Block]) -> bool:
    """Whether the other side edited, removed or released part of a section that gets entries."""
    sections = {block.under for block in added}
    gone = (block for block in shared if block not in has)
    return any(it.under in sections or any(map(it.heads, added)) for it in gone)


def _is_ambiguous(added: list[Block], missing: list[Block], theirs: set[Block]) -> bool:
    """Whether the other side has an entry elsewhere, or only some lines of a plain paragraph."""
    elsewhere = {block.words for block in theirs if block.kind is not Kind.HEADING}
    lines = {block for block in added if block.kind is Kind.LINE}
    is_split = bool(lines & set(missing) and lines - set(missing))
    return is_split or any(block.words in elsewhere for block in missing)


def _rivals_a_release(block: Block, theirs: set[Block]) -> bool:
    """Whether both sides began a version, so that somebody must say which is the later."""
    if block.kind is not Kind.HEADING or not _NAMES_A_VERSION.search(block.words):
        return False
    return any(it.kind is Kind.HEADING and it.under == block.under for it in theirs)


def _place(block: Block, above: list[Block], merged: list[Block], ours: set[Block]) -> int:
    """Return its index: after what its author put it after, and what the other side added there."""
    present = set(merged)
    index = next((merged.index(it) + 1 for it in reversed(above) if it in present), 0)
    for other in merged[index:]:
        ends_the_list = other.kind is Kind.HEADING and block.kind is not Kind.HEADING
        if other in ours or ends_the_list or not other.is_within(block.under):
            break
        index += 1
    return index


class _Gaps:
    """The blank lines between blocks: as they were, or else as between others of their kinds."""

    def __init__(self, *outlines: list[Block]) -> None:
        pairs = [pair for blocks in outlines for pair in pairwise(blocks)][::-1]  # the first wins
        self._as_it_was = {(upper, lower): lower.gap for upper, lower in pairs}
        self._above_a_bullet = {up.kind: low.gap for up, low in pairs if low.kind is Kind.BULLET}

    def join(self, blocks: list[Block]) -> str:
        rest = (self._between(upper, lower) + lower.text for upper, lower in pairwise(blocks))
        return "".join([blocks[0].gap, blocks[0].text, *rest])

    def _between(self, upper: Block, lower: Block) -> str:
        usual = self._above_a_bullet.get(upper.kind, "") if lower.kind is Kind.BULLET else lower.gap
        return self._as_it_was.get((upper, lower), usual)
