"""Encode and decode an issue as one line of JSON, formatted as Beads formats it."""

import json
import re
from datetime import datetime

from storage import times
from storage.errors import InvalidInput
from storage.light_typing import Any
from storage.model import (
    BLOCKS,
    CLOSED,
    OPEN,
    PARENT_CHILD,
    STATUSES,
    TYPES,
    Issue,
    Json,
    keyword,
    read_priority,
)

FIELD_ORDER = """
    _type id content_hash title description design acceptance_criteria notes spec_id status priority
    issue_type assignee owner estimated_minutes created_at created_by updated_at started_at
    closed_at close_reason closed_by_session due_at defer_until external_ref source_system metadata
    compaction_level compacted_at compacted_at_commit original_size source_repo labels dependencies
    comments deleted_at deleted_by delete_reason original_type sender ephemeral pinned is_template
    dependency_count dependent_count comment_count
""".split()  # noqa: SIM905
RANK = {name: rank for rank, name in enumerate(FIELD_ORDER)}
TIME_FIELDS = ("created_at", "updated_at", "closed_at", "defer_until")
GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
EDGE_FIELDS = {"issue_id", "depends_on_id", "type", "created_at", "created_by", "metadata"}
COMMENT_FIELDS = {"id", "issue_id", "author", "text", "created_at"}
MAX_LINE_BYTES = 16 * 2**20  # the longest line in public trackers has 53 kB
MAX_NESTING = 100
TOO_LONG = f"longer than the limit of {MAX_LINE_BYTES // 2**20} MiB"
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_FIELDS = set(FIELD_ORDER)
_RFC_3339 = re.compile(r"....-..-..T..:..:..(?:\.[0-9]++)?+(?:Z|[+-]..:..)").fullmatch


def encode(issue: Issue) -> str:
    """Return the issue's line. Refuses one that is too long or too deep for any clone to read."""
    line = compact(in_order(issue.fields))
    if len(line.encode()) > MAX_LINE_BYTES:
        raise InvalidInput(f"{issue.id} would be {TOO_LONG}. Keep long text in a file of its own.")
    if _is_too_deep(issue.fields):
        raise InvalidInput(f"{issue.id} would be {TOO_DEEP}. Flatten its metadata.")
    return line


def compact(fields: Json) -> str:
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    # Half a surrogate pair has no UTF-8 form.
    return re.sub("[\ud800-\udfff]", "\ufffd", text).translate(GO_ESCAPES)


def in_order(fields: Json) -> Json:
    return dict(sorted(fields.items(), key=lambda field: RANK.get(field[0], len(RANK))))


def decode(line: str) -> Issue:
    """Return the issue of a trusted line, one that has been validated before."""
    return repaired(json.loads(line))


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


_strict_json = json.JSONDecoder(parse_constant=_refuse_constant).decode


def parse(line: str) -> Json:
    """Return the JSON object on an untrusted line. Raises ValueError for anything else."""
    try:
        fields = _strict_json(line)
    except RecursionError:
        raise ValueError(f"it is {TOO_DEEP}") from None
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object, and each line must be one")
    if line.count("{") + line.count("[") > MAX_NESTING and _is_too_deep(fields):
        raise ValueError(f"it is {TOO_DEEP}")
    return fields


def _is_too_deep(fields: Json) -> bool:
    level: list[Any] = [fields]
    for _ in range(MAX_NESTING):
        inside = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [value for values in inside for value in values if isinstance(value, dict | list)]
        if not level:
            return False
    return True


def repaired(written: Json) -> Issue:
    """Return the issue that these fields mean, fixing in place what real files get wrong.

    Raises ValueError where the meaning is not clear.
    """
    fields = _tidied(written, _FIELDS)
    if not isinstance(issue_id := fields.get("id"), str) or not issue_id.strip():
        raise ValueError('it has no "id" that is text')
    fields["id"] = issue_id.strip()
    # Values in the usual form skip normalising, which saves seconds on a large file.
    if fields.get("status") not in STATUSES:
        fields["status"] = keyword(_text(fields, "status")) or OPEN
    if fields.get("issue_type") not in TYPES:
        fields["issue_type"] = keyword(_text(fields, "issue_type")) or "task"
    priority = fields.setdefault("priority", 0)  # Beads leaves a zero out
    if type(priority) is not int or not 0 <= priority <= 4:
        fields["priority"] = read_priority(priority)
    _repair_times(fields)
    if isinstance(minutes := fields.get("estimated_minutes"), str) and minutes.isdecimal():
        fields["estimated_minutes"] = int(minutes)
    if "labels" in fields:
        _list_of(str, fields, "labels")
    if "comments" in fields:
        comments = _list_of(dict, fields, "comments")
        fields["comments"] = [_tidied(comment, COMMENT_FIELDS) for comment in comments]
    if "dependencies" in fields:
        fields["dependencies"] = list(map(_edge, _list_of(dict, fields, "dependencies")))
    return Issue(fields)


def _tidied(written: Json, known: set[str]) -> Json:
    """Drop nulls, and put the known names in lower case, as Go reads them."""
    if known.issuperset(written) and None not in written.values():
        return written
    return {
        name.lower() if name.lower() in known else name: value
        for name, value in written.items()
        if value is not None
    }


def _repair_times(fields: Json) -> None:
    for name in TIME_FIELDS:
        if fields.get(name) == "":
            del fields[name]
        elif name in fields:
            fields[name] = _standard_time(name, fields[name])
    if "created_at" not in fields:
        fields["created_at"] = fields.get("updated_at") or times.format_utc(0)
    fields.setdefault("updated_at", fields["created_at"])
    if fields["status"] == CLOSED:
        fields.setdefault("closed_at", fields["updated_at"])
    else:
        fields.pop("closed_at", None)


def _standard_time(name: str, written_time: Any) -> str:
    try:
        if _RFC_3339(written_time) and datetime.fromisoformat(written_time):
            return str(written_time)
        return times.format_utc(times.parse(written_time.strip()))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f'its "{name}" is {written_time!r:.80}, not a time such as 2025-10-25T18:30:00Z'
        ) from None


def _edge(written: Json) -> Json:
    edge = _tidied(written, EDGE_FIELDS)
    if not isinstance(target := edge.get("depends_on_id"), str) or not target.strip():
        raise ValueError('one of its dependencies has no "depends_on_id" that is text')
    edge["depends_on_id"] = target.strip()
    if edge.get("type") not in (BLOCKS, PARENT_CHILD):
        edge["type"] = keyword(_text(edge, "type")) or BLOCKS
    return edge


def _text(fields: Json, name: str) -> str:
    value = fields.get(name, "")
    if not isinstance(value, str):
        raise ValueError(f'its "{name}" is {value!r:.80}, not text')
    return value


def _list_of(kind: type, fields: Json, name: str) -> list[Any]:
    items = fields[name]
    if not isinstance(items, list) or not {kind}.issuperset(map(type, items)):
        raise ValueError(f'its "{name}" is not a list of {"texts" if kind is str else "objects"}')
    return items
