"""One issue as one line of JSON, spelled as Beads spells it."""

import json
import re
from typing import Any

from storage import times
from storage.model import BLOCKS, CLOSED, OPEN, Issue, Json, keyword, read_priority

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
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)").fullmatch


def encode(issue: Issue) -> str:
    text = json.dumps(in_order(issue.fields), ensure_ascii=False, separators=(",", ":"))
    # Half a surrogate pair has no UTF-8 form.
    return re.sub("[\ud800-\udfff]", "\ufffd", text).translate(GO_ESCAPES)


def in_order(fields: Json) -> Json:
    return dict(sorted(fields.items(), key=lambda field: RANK.get(field[0], len(RANK))))


def decode(line: str) -> Issue:
    return repaired(json.loads(line))


def repaired(written: Json) -> Issue:
    """The issue that these fields mean, with what real files get wrong put right.

    Raises ValueError where the meaning is not clear.
    """
    fields = {
        name if name in RANK or name.lower() not in RANK else name.lower(): value
        for name, value in written.items()
        if value is not None
    }
    if not isinstance(fields.get("id"), str) or not fields["id"].strip():
        raise ValueError('it has no "id" that is text')
    fields["status"] = keyword(_text(fields, "status")) or OPEN
    fields["issue_type"] = keyword(_text(fields, "issue_type")) or "task"
    fields["priority"] = read_priority(fields.get("priority", 0))  # Beads leaves a zero out
    _repair_times(fields)
    if "labels" in fields:
        _list_of(str, fields, "labels")
    if "comments" in fields:
        _list_of(dict, fields, "comments")
    if "dependencies" in fields:
        fields["dependencies"] = list(map(_edge, _list_of(dict, fields, "dependencies")))
    return Issue(fields)


def _repair_times(fields: Json) -> None:
    for name in TIME_FIELDS:
        if spelled := _text(fields, name):
            try:
                moment = times.parse(spelled.strip())
                fields[name] = spelled if _RFC_3339(spelled) else times.spell(moment)
            except (ValueError, OverflowError):
                raise ValueError(
                    f'its "{name}" is {spelled!r}, not a time such as 2025-10-25T18:30:00Z'
                ) from None
        else:
            fields.pop(name, None)
    if "created_at" not in fields:
        fields["created_at"] = fields.get("updated_at") or times.spell(0)
    fields.setdefault("updated_at", fields["created_at"])
    if fields["status"] == CLOSED:
        fields.setdefault("closed_at", fields["updated_at"])
    else:
        fields.pop("closed_at", None)


def _edge(written: Json) -> Json:
    edge = {name.lower(): value for name, value in written.items()}
    if not _text(edge, "depends_on_id"):
        raise ValueError('one of its dependencies has no "depends_on_id"')
    return edge | {"type": keyword(_text(edge, "type")) or BLOCKS}


def _text(fields: Json, name: str) -> str:
    value = fields.get(name, "")
    if not isinstance(value, str):
        raise ValueError(f'its "{name}" is {value!r}, not text')
    return value


def _list_of(kind: type, fields: Json, name: str) -> list[Any]:
    items = fields[name]
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise ValueError(f'its "{name}" is not a list of {"texts" if kind is str else "objects"}')
    return items
