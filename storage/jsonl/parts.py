"""Split an issue into parts that change independently: a field, the status, a label, a link."""

from collections.abc import Hashable
from typing import Any

from storage.jsonl.merge import BOOKKEEPING, SETS, non_empty
from storage.model import STATUS_FIELDS, Issue, Json

Parts = dict[Hashable, Any]
STATUS = "status"
_NOT_PLAIN = {*BOOKKEEPING, *SETS, *STATUS_FIELDS}


def parts_of(issue: Issue) -> Parts:
    fields = non_empty(issue.fields)
    return {
        **{name: value for name, value in fields.items() if name not in _NOT_PLAIN},
        STATUS: {name: fields[name] for name in STATUS_FIELDS if name in fields},
        **{("labels", label): label for label in issue.labels},
        **{("dependencies", it["depends_on_id"], it["type"]): it for it in issue.dependencies},
    }


def differing(one: Parts, other: Parts) -> set[Hashable]:
    return {key for key in one.keys() | other.keys() if one.get(key) != other.get(key)}


def with_parts(issue: Issue, keys: set[Hashable], *, of: Issue) -> Issue:
    """Return the issue with the parts `keys` copied from the issue `of`."""
    if not keys:
        return issue
    parts = {key: it for key, it in parts_of(issue).items() if key not in keys}
    parts |= {key: it for key, it in parts_of(of).items() if key in keys}
    kept = {*BOOKKEEPING, "comments"} - set(STATUS_FIELDS)
    fields: Json = {name: it for name, it in issue.fields.items() if name in kept}
    fields |= parts.pop(STATUS)
    for key, value in parts.items():
        if isinstance(key, tuple):
            fields.setdefault(key[0], []).append(value)
        else:
            fields[str(key)] = value
    return Issue(fields)
