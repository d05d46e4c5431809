"""The rarer filters, each a test of one decoded issue. No column holds most of what they read."""

import json
import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from storage import model, times
from storage.errors import InvalidInput
from storage.model import Issue, Json, fold
from storage.tracker import parse

Test = Callable[[Issue], bool]
TIMES = {
    "created": "created_at",
    "updated": "updated_at",
    "closed": "closed_at",
    "due": "due_at",
    "defer": "defer_until",
}
SWITCH, SEVERAL = "", "TEXT..."


class Criterion(NamedTuple):
    metavar: str
    build: Callable[[Any], Test]  # from what was typed


def contains(field: str, text: str) -> Test:
    part = fold(text)
    return lambda issue: part in fold(issue.text(field))


def time_of(issue: Issue, field: str) -> int | None:
    try:
        return issue.time(field)
    except (ValueError, AttributeError):  # a time that the tracker does not use is not checked
        return None


def is_pinned(issue: Issue) -> bool:
    return issue.status == model.PINNED or bool(issue.fields.get("pinned"))


def has_label(matches: Callable[[str], object]) -> Test:
    return lambda issue: any(map(matches, issue.labels))


def metadata_of(issue: Issue) -> Json:
    found = issue.fields.get("metadata")
    return found if isinstance(found, dict) else {}


def has_metadata(key: str, value: str) -> Test:
    def test(issue: Issue) -> bool:
        found = metadata_of(issue).get(key)
        spelled = found if isinstance(found, str) else json.dumps(found)
        return key in metadata_of(issue) and fold(spelled) == fold(value)

    return test


def _switch(test: Test) -> Criterion:
    return Criterion(SWITCH, lambda _: test)


def _text(field: str) -> Criterion:
    return Criterion("TEXT", lambda text: contains(field, text))


def _time(field: str, compare: Callable[[int, int], bool]) -> Criterion:
    def build(spelled: str) -> Test:
        bound = times.parse(parse.moment(spelled))
        return lambda issue: (own := time_of(issue, field)) is not None and compare(own, bound)

    return Criterion("WHEN", build)


def _priority(compare: Callable[[int, int], bool]) -> Criterion:
    def build(spelled: str) -> Test:
        bound = parse.priority(spelled)
        return lambda issue: compare(issue.priority, bound)

    return Criterion("P", build)


def _without_labels(typed: list[str]) -> Test:
    unwanted = set(map(fold, parse.words(typed)))
    return lambda issue: unwanted.isdisjoint(map(fold, issue.labels))


def _without_types(typed: list[str]) -> Test:
    unwanted = set(parse.types(typed))
    return lambda issue: issue.type not in unwanted


def _label_pattern(pattern: str) -> Test:
    return has_label(lambda label: fnmatchcase(fold(label), fold(pattern)))


def _label_regex(pattern: str) -> Test:
    try:
        return has_label(re.compile(pattern, re.IGNORECASE).search)
    except (re.error, OverflowError) as error:
        raise InvalidInput(f"invalid --label-regex {pattern!r}: {error}.") from None


def _metadata_fields(pairs: list[str]) -> Test:
    if not all("=" in pair for pair in pairs):
        raise InvalidInput("Write --metadata-field as KEY=VALUE.")
    tests = [has_metadata(*pair.split("=", 1)) for pair in pairs]
    return lambda issue: all(test(issue) for test in tests)


def _is_overdue(issue: Issue) -> bool:
    due = time_of(issue, "due_at")
    return due is not None and due < times.now() and issue.status != model.CLOSED


# By flag.
CRITERIA = {
    "--desc-contains": _text("description"),
    "--notes-contains": _text("notes"),
    "--external-contains": _text("external_ref"),
    "--spec": Criterion(
        "TEXT", lambda start: lambda it: fold(it.text("spec_id")).startswith(fold(start))
    ),
    "--priority-min": _priority(operator.ge),
    "--priority-max": _priority(operator.le),
    **{
        f"--{name}-{side}": _time(field, compare)
        for name, field in TIMES.items()
        for side, compare in (("after", operator.gt), ("before", operator.lt))
    },
    "--exclude-label": Criterion(SEVERAL, _without_labels),
    "--exclude-type": Criterion(SEVERAL, _without_types),
    "--label-pattern": Criterion("GLOB", _label_pattern),
    "--label-regex": Criterion("REGEX", _label_regex),
    "--metadata-field": Criterion(SEVERAL, _metadata_fields),
    "--has-metadata-key": Criterion("KEY", lambda key: lambda it: key in metadata_of(it)),
    "--empty-description": _switch(lambda it: not it.text("description").strip()),
    "--no-labels": _switch(lambda it: not it.labels),
    "--no-parent": _switch(lambda it: not it.depends_on(model.PARENT_CHILD)),
    "--pinned": _switch(is_pinned),
    "--no-pinned": _switch(lambda it: not is_pinned(it)),
    "--deferred": _switch(lambda it: it.status == model.DEFERRED or bool(it.text("defer_until"))),
    "--overdue": _switch(_is_overdue),
}
