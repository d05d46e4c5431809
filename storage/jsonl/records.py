"""Identify and merge the lines that are not issues: memories, a header, and unknown records."""

import hashlib

from storage.codec import compact, parse
from storage.jsonl.reading import numbered_lines, read_line

# What makes two lines versions of one thing. Keys sort as a file does: header, issues, the rest.
Key = tuple[int, str]
HEADER, ISSUE, NAMED, NAMELESS = range(4)


def key_of(line: str, name: str, number: int) -> Key:
    issue = read_line(line, name, number)
    return (ISSUE, issue.id) if issue else record_key(line)


def record_key(line: str) -> Key:
    fields = parse(line)
    if "_schema" in fields:
        return HEADER, compact(fields)
    if "key" in fields:
        return NAMED, f"{fields.get('_type')} {fields['key']}"
    return NAMELESS, compact(fields)


def merge_record(base: str | None, ours: str | None, theirs: str | None) -> list[str]:
    """Merge a record. It has no tombstone, so a removal counts unless the other side changed it. Of
    two changes, one keeps the key and the other gets a new one."""
    if base in (ours, theirs):
        changed = theirs if ours == base else ours
        return [changed] if changed else []
    kept, *others = sorted(filter(None, (ours, theirs)))
    return [kept, *(_with_unique_key(line) for line in others if parse(line) != parse(kept))]


def appended(content: bytes, records: list[str]) -> bytes:
    """Return the file with the records that it lacks appended. It keeps all of its own."""
    present = {key_of(line, "", number): line for number, line in numbered_lines(content, "")}
    ending = b"\r\n" if content.endswith(b"\r\n") else b"\n"
    added = []
    for line in records:
        if parse(present.get(record_key(line), line)) != parse(line):
            line = _with_unique_key(line)
        if (key := record_key(line)) not in present and key[0] != HEADER:
            present[key] = line
            added.append(line.encode() + ending)
    return b"".join([content.removesuffix(ending), ending, *added])


def _with_unique_key(line: str) -> str:
    fields = parse(line)
    digest = hashlib.blake2b(compact(fields).encode(), digest_size=3).hexdigest()
    return compact(fields | {"key": f"{fields.get('key')}-{digest}"})
