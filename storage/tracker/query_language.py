"""Compile the expression of `bd query`, such as `type=bug AND NOT (priority>1 OR label=ui)`."""

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from storage import model, times
from storage.errors import InvalidInput
from storage.model import Issue, fold
from storage.tracker import criteria, parse
from storage.tracker.criteria import Test

SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MAX_NESTING = 100  # parsing and testing recurse
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[!<>]?=|[^\s()!<>="']+|\S"""
_TIMES = criteria.TIMES | {"started": "started_at"}
_TEXTS = ("title", "description", "notes")
_SWITCHES: dict[str, Test] = {
    "pinned": criteria.is_pinned,
    "ephemeral": lambda it: bool(it.fields.get("ephemeral")),
    "template": lambda it: bool(it.fields.get("is_template")),
}
_VALUES: dict[str, Callable[[Issue], list[str]]] = {
    "id": lambda it: [it.id],
    "status": lambda it: [it.status],
    "type": lambda it: [it.type],
    "assignee": lambda it: [it.assignee],
    "owner": lambda it: [it.text("owner")],
    "spec": lambda it: [it.text("spec_id")],
    "mol_type": lambda it: [it.text("mol_type")],
    "label": lambda it: it.labels,
    "parent": lambda it: it.depends_on(model.PARENT_CHILD),
}
_OTHER_NAMES = {"desc": "description", "labels": "label", "spec_id": "spec"} | {
    field: name for name, field in _TIMES.items()
}


class Query(NamedTuple):
    test: Test
    text: str  # with its grouping spelled out


class Parser:
    """Reads one expression. `fields` holds the names that it compares."""

    def __init__(self, expression: str) -> None:
        self.fields: set[str] = set()
        self._rest: list[str] = re.findall(_TOKEN, expression)[::-1]
        if sum(it.upper() in ("(", "NOT") for it in self._rest) > MAX_NESTING:
            raise InvalidInput(f"The query has over {MAX_NESTING} groups and NOTs. Split it.")

    def parse(self) -> Query:
        query = self._either()
        if self._rest:
            raise self._expected("AND or OR")
        return query

    def _either(self) -> Query:
        return self._joined("OR", any, lambda: self._joined("AND", all, self._term))

    def _joined(
        self, word: str, combine: Callable[[Any], bool], part: Callable[[], Query]
    ) -> Query:
        parts = [part()]
        while self._skip(word):
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        text = f" {word} ".join(it.text for it in parts)
        return Query(lambda issue: combine(it.test(issue) for it in parts), f"({text})")

    def _term(self) -> Query:
        if self._skip("NOT"):
            inner = self._term()
            return Query(lambda issue: not inner.test(issue), f"NOT {inner.text}")
        if self._skip("("):
            inner = self._either()
            if not self._skip(")"):
                raise self._expected("a closing parenthesis")
            return inner
        field = self._take("a field", r"[\w.]+")
        sign = self._take("one of " + " ".join(SIGNS), "|".join(SIGNS))
        typed = self._take("a value", r"""[^()!<>="']+|["'].+""")
        value = re.sub(r"\\(.)", r"\1", typed[1:-1]) if typed[0] in "\"'" else typed
        if not field.startswith("metadata."):
            field = _OTHER_NAMES.get(field.lower(), field.lower())
        self.fields.add(field)
        return Query(_comparison(field, sign, value), f"{field}{sign}{typed}")

    def _skip(self, word: str) -> bool:
        return bool(self._rest and self._rest[-1].upper() == word and self._rest.pop())

    def _take(self, what: str, pattern: str) -> str:
        if not (self._rest and re.fullmatch(pattern, self._rest[-1], re.DOTALL)):
            raise self._expected(what)
        return self._rest.pop()

    def _expected(self, what: str) -> InvalidInput:
        place = repr(self._rest[-1]) if self._rest else "its end"
        return InvalidInput(f'The query needs {what} at {place}. Try "type=bug AND priority<2".')


def _comparison(field: str, sign: str, value: str) -> Test:
    if field == "priority":
        priority = parse.priority(value)
        return lambda issue: SIGNS[sign](issue.priority, priority)
    if field in _TIMES:
        return _time_comparison(_TIMES[field], sign, value)
    equals = _equality(field, value)
    if sign not in ("=", "!="):
        raise InvalidInput(f"Compare {field} with = or !=. It has no order.")
    return lambda issue: equals(issue) == (sign == "=")


def _time_comparison(field: str, sign: str, value: str) -> Test:
    """A bare duration, such as 7d, is that long ago. Equal means on the same day."""
    bound = times.parse(
        parse.moment(re.sub(r"^(?=\d+[a-zA-Z]$)", "-", value.strip()) or "(nothing)")
    )
    key: Callable[[int], object] = int if sign in ("<", ">") else _day
    return lambda issue: (
        (own := criteria.time_of(issue, field)) is not None and SIGNS[sign](key(own), key(bound))
    )


def _day(micros: int) -> str:
    return times.format_local(micros, "%Y-%m-%d")


def _equality(field: str, value: str) -> Test:
    is_nothing = fold(value) in ("", "none", "null")
    if field.startswith("metadata."):
        return criteria.has_metadata(field.removeprefix("metadata."), value)
    if field in _SWITCHES:
        meanings = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        is_wanted = parse.choice(field, value, meanings)
        return lambda issue: _SWITCHES[field](issue) == is_wanted
    if field in _TEXTS:
        return (lambda it: not it.text(field)) if is_nothing else criteria.contains(field, value)
    if field not in _VALUES:
        known = ", ".join(["priority", *_VALUES, *_TEXTS, *_TIMES, *_SWITCHES, "metadata.KEY"])
        raise InvalidInput(f"invalid field {field!r}. Use one of: {known}.")
    if is_nothing:
        return lambda issue: not any(_VALUES[field](issue))
    spelled = {"status": [model.keyword(value)], "type": parse.types([value])}
    wanted = list(map(fold, spelled.get(field, [value])))
    matches = fnmatchcase if field in ("id", "spec") else operator.eq
    return lambda issue: any(
        matches(fold(own), it) for own in _VALUES[field](issue) for it in wanted
    )
