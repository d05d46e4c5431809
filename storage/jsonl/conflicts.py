"""Merge whole files: the three that git gives its driver, or one with conflict markers."""

from collections.abc import Sequence

from storage.jsonl.reading import CONFLICT_MARKERS, Line, numbered_lines, unreadable
from storage.jsonl.versions import Version, format_version, merge_versions, read_version

OPENING, BASE, DIVIDER, CLOSING = CONFLICT_MARKERS
MAX_NESTED_CONFLICTS = 20


def merge_files(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    named = {"the common version": base, "our version": ours, "their version": theirs}
    versions = [_resolved(list(numbered_lines(side, name)), name) for name, side in named.items()]
    return format_version(merge_versions(*versions), ours, theirs)


def resolve(content: bytes, name: str, stages: Sequence[bytes] = ()) -> bytes:
    """Return the file without conflict markers and repeated ids.

    `stages` are base, ours and theirs from git's index, while it has them. They tell what the
    markers do not: what a line was before, and which side wrote a line outside them.
    """
    lines = list(numbered_lines(content, name))
    if not stages:
        return format_version(_resolved(lines, name), content)
    base, our_lines, their_lines = (list(numbered_lines(stage, name)) for stage in stages)
    _, ours, theirs = _sides(lines, name)
    merged = merge_versions(
        _resolved(base, name),
        _resolved(_without(ours, _texts(their_lines) - _texts(our_lines)), name),
        _resolved(_without(theirs, _texts(our_lines) - _texts(their_lines)), name),
    )
    return format_version(merged, content)


def _resolved(lines: list[Line], name: str) -> Version:
    if not any(line.startswith(OPENING) for _, line in lines):  # a lone marker is just dropped
        return read_version((at for at in lines if not at[1].startswith(CONFLICT_MARKERS)), name)
    return merge_versions(*(_resolved(side, name) for side in _sides(lines, name)))


def _sides(lines: list[Line], name: str) -> tuple[list[Line], list[Line], list[Line]]:
    """Split into base, ours and theirs. A nested conflict stays whole, on its side."""
    parts: dict[str, list[Line]] = {BASE: [], OPENING: [], DIVIDER: []}
    part, opened = OPENING, []
    for number, line in lines:
        marker = line[: len(OPENING)]
        if marker == OPENING:
            opened.append(number)
        if len(opened) > MAX_NESTED_CONFLICTS:
            raise unreadable(name, number, "too many conflicts lie inside each other")
        if not opened:
            parts[OPENING].append((number, line))
            parts[DIVIDER].append((number, line))
        elif len(opened) == 1 and marker in CONFLICT_MARKERS:
            part = marker
        else:
            parts[part].append((number, line))
        if marker == CLOSING and opened:
            opened.pop()
    if opened:
        raise unreadable(name, opened[0], "its conflict never ends", f"Add a line of {CLOSING}")
    return parts[BASE], parts[OPENING], parts[DIVIDER]


def _texts(lines: list[Line]) -> set[str]:
    return {line for _, line in lines if not line.startswith(CONFLICT_MARKERS)}


def _without(lines: list[Line], unwanted: set[str]) -> list[Line]:
    return [(number, line) for number, line in lines if line not in unwanted]
