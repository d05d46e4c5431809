"""Three-way merge of whole versions of the file. The result is the same from either side."""

import heapq
from codecs import BOM_UTF8
from collections.abc import Iterable

from storage.codec import decode, encode
from storage.jsonl.collisions import Moves, are_different, moved, new_id, plan_moves
from storage.jsonl.merge import merge_issue, superseding
from storage.jsonl.reading import Line
from storage.jsonl.records import ISSUE, Key, key_of, merge_record, record_key

Version = dict[Key, str]  # the lines, in their order


def read_version(lines: Iterable[Line], name: str) -> Version:
    version: Version = {}
    for number, line in lines:
        _add(version, key_of(line, name, number), line)
    return version


def format_version(version: Version, *models: bytes) -> bytes:
    """Return the file's bytes, with a byte order mark or CRLF if one of the `models` has that."""
    mark = BOM_UTF8 if any(model.startswith(BOM_UTF8) for model in models) else b""
    ending = "\r\n" if any(model.endswith(b"\r\n") for model in models) else "\n"
    return mark + "".join(line + ending for line in version.values()).encode()


def merge_versions(base: Version, ours: Version, theirs: Version) -> Version:
    base, ours, theirs = _resolve_id_collisions(base, ours, theirs)
    first, second = sorted((list(ours), list(theirs)))
    merged: Version = {}
    for key in heapq.merge(first, sorted(set(second) - set(first))):
        sides = base.get(key), ours.get(key), theirs.get(key)
        if key[0] == ISSUE:
            merged[key] = _merge_line(*sides)
        else:
            merged |= {record_key(line): line for line in merge_record(*sides)}
    return merged


def _merge_line(base: str | None, ours: str | None, theirs: str | None) -> str:
    """Merge one issue. A missing line is not a deletion, and an unmerged line keeps its bytes."""
    present = sorted({line for line in (ours, theirs) if line})
    changed = [line for line in present if line != base] or present
    if len(changed) == 1:
        return changed[0]
    one, other = map(decode, changed)
    merged = merge_issue(decode(base) if base else None, one, other)
    return changed[0] if merged == one else changed[1] if merged == other else encode(merged)


def _resolve_id_collisions(
    base: Version, ours: Version, theirs: Version
) -> tuple[Version, Version, Version]:
    """Return the three versions, renumbered so that no id names two different issues."""
    shared = [key for key in ours if key[0] == ISSUE and key in theirs]
    our_moves, their_moves = plan_moves((ours[key], theirs[key]) for key in shared)
    base_moves = {
        old: new
        for old, new in (our_moves | their_moves).items()
        if (ISSUE, old) in base and new_id(decode(base[ISSUE, old])) == new
    }
    return (
        _with_moves(base, base_moves, sparing={}),
        _with_moves(ours, our_moves, sparing=theirs),
        _with_moves(theirs, their_moves, sparing=ours),
    )


def _with_moves(version: Version, moves: Moves, *, sparing: Version) -> Version:
    """Apply new ids, except to a line that both sides have: it could mean either issue."""
    if not moves:
        return version
    result: Version = {}
    for (kind, name), line in version.items():
        if kind == ISSUE and sparing.get((kind, name)) != line:
            name, line = moves.get(name, name), moved(line, moves)
        _add(result, (kind, name), line)
    return result


def _add(version: Version, key: Key, line: str) -> None:
    """Add a line. Of a repeated id the last line counts, and comments keep the earlier values."""
    earlier = version.get(key)
    version[key] = line
    if earlier is None or earlier == line:
        return
    if key[0] != ISSUE:
        version |= {record_key(kept): kept for kept in merge_record(None, earlier, line)}
    elif are_different(earlier, line):
        its_id = new_id(decode(earlier))
        _add(version, (ISSUE, its_id), moved(earlier, {key[1]: its_id}))
    elif (kept := superseding(decode(line), decode(earlier))) != decode(line):
        version[key] = encode(kept)
