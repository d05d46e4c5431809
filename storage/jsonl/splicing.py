"""Put lines into an issue file as it is copied, a block at a time.

Only a block that changes is split into lines. The rest are searched and passed on, which is several
times faster, and needs no memory for the whole file.
"""

import re
from bisect import bisect
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, count

from storage.codec import parse
from storage.jsonl.reading import LEADING_ID
from storage.light_typing import BinaryIO

BLOCK_BYTES = 1 << 17  # small enough to stay in the processor's cache
MOST_SEARCHES = 4  # for more ids, reading every line's id is faster

Lines = Mapping[bytes, bytes]  # by id

_PLAIN = rb"[\w.-]+"
_ESCAPED_PLAIN = rb"\\u00(?:2[dDeE]|3[0-9]|[4-7])"  # JSON allows `\u0061` for a


def spliced(file: BinaryIO, lines: Lines, *, before_first_greater: bool) -> Iterator[bytes]:
    """Yield the file's bytes, with each of `lines` in place of the last one that has its id.

    New lines are inserted by id: at the end, two branches' additions would always conflict. Their
    places are found by bisection, or else `before_first_greater` id, which differs if unsorted.
    """
    homes = _blocks_holding(file, lines)
    if new := lines.keys() - homes.keys():
        homes |= _blocks_for(file, new, before_first_greater)
    changes: dict[int, dict[bytes, bytes]] = defaultdict(dict)
    yield _rewind(file)
    ending = b"\r" if file.readline().rstrip(b"\n").endswith(b"\r") else b""
    for key, line in lines.items():
        changes[homes[key]][key] = line + ending
    for number, block in enumerate(_blocks(file)):
        yield _edited(block, changes[number], before_first_greater) if number in changes else block


def has_issues(file: BinaryIO) -> bool:
    return any(any(_ids_in(block)) for block in _blocks(file))


def _blocks_holding(file: BinaryIO, keys: Collection[bytes]) -> dict[bytes, int]:
    """Return the number of the last block with each id's line, for the ids that have one."""
    can_search = len(keys) <= MOST_SEARCHES and all(re.fullmatch(_PLAIN, key) for key in keys)
    return {
        key: number
        for number, block in enumerate(_blocks(file))
        if not can_search or _may_hold(block, keys)
        for key in _ids_in(block)
        if key in keys
    }


def _may_hold(block: bytes, keys: Collection[bytes]) -> bool:
    has_escapes = b"\\" in block and re.search(_ESCAPED_PLAIN, block)
    return bool(has_escapes) or any(key in block for key in keys)


def _blocks_for(file: BinaryIO, new: set[bytes], before_first_greater: bool) -> dict[bytes, int]:
    if before_first_greater:
        ends = [*accumulate((max(_ids_in(it), default=b"") for it in _blocks(file)), max)]
    else:
        ends = [_id_of(it[it.rfind(b"\n", 0, -1) + 1 :]) for it in _blocks(file)]
    return {key: bisect(ends, key, hi=len(ends) - 1) for key in new}


def _edited(block: bytes, changes: Lines, before_first_greater: bool) -> bytes:
    lines = block.split(b"\n")[:-1]
    ids = list(map(_id_of, lines))
    positions = dict(zip(ids, count()))
    landmarks = [*accumulate(ids, max)] if before_first_greater else ids
    inserted = defaultdict(list)
    for key, line in changes.items():
        if key in positions:
            lines[positions[key]] = line
        else:
            inserted[bisect(landmarks, key)].append(line)
    runs = ([*inserted.get(position, ()), line] for position, line in enumerate([*lines, b""]))
    return b"\n".join(line for run in runs for line in run)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Yield blocks of whole lines from the start. An empty file has one, to insert into."""
    _rewind(file)
    if not (block := file.read(BLOCK_BYTES)):
        yield block
    while block:
        block += file.readline()
        yield block if block.endswith(b"\n") else block + b"\n"
        block = file.read(BLOCK_BYTES)


def _rewind(file: BinaryIO) -> bytes:
    """Go to the first line, and return the byte order mark before it, if there is one."""
    file.seek(0)
    mark = BOM_UTF8 if file.read(len(BOM_UTF8)) == BOM_UTF8 else b""
    file.seek(len(mark))
    return mark


def _ids_in(block: bytes) -> Iterator[bytes]:
    return map(_id_of, block.split(b"\n"))


def _id_of(raw: bytes) -> bytes:
    if leading := LEADING_ID(raw):
        return leading[1].strip()
    with suppress(ValueError):  # a blank line, or one that an editor is just writing
        fields = parse(raw.strip().decode())
        written = next((value for name, value in fields.items() if name.lower() == "id"), "")
        return str(written).strip().encode()
    return b""
