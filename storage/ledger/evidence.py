"""A run's evidence: for each kind of doubt, the doubts that a check found, or what it showed.

It is stored on the run's row as JSON. A kind with no entry was not checked.
"""

import json
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from storage.model import Json
from storage.terminal import one_line


class DoubtKind(StrEnum):
    """The gravest comes first."""

    CHANGED_EXPECTATIONS = "changed_expectations"
    TESTS_LOST = "tests_lost"
    SPECIAL_CASE = "special_case"
    UNVERIFIED = "unverified"
    UNREVIEWED = "unreviewed"
    FLAKY = "flaky"
    NEW_DEPENDENCY = "new_dependency"
    UNPINNED = "unpinned"


class Doubt(NamedTuple):
    """A reason for a person to read a change that the gates let through."""

    kind: str  # a `DoubtKind`, or a kind that a later version stored in a shared database
    detail: str  # one line

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"

    def as_json(self) -> Json:
        return {"kind": self.kind, "detail": self.detail}


def with_result(stored: str | None, kind: DoubtKind, doubts: Iterable[str], shown: str) -> str:
    """Return the evidence with this result in place of any earlier one of its kind."""
    details = list(dict.fromkeys(map(one_line, doubts)))
    result = {"doubts": details} if details else {"shown": one_line(shown)}
    return json.dumps(_results(stored) | {kind: result})


def doubts_in(stored: str | None) -> list[Doubt]:
    results = _results(stored)
    return [Doubt(kind, it) for kind, result in results.items() for it in result.get("doubts", ())]


def shown_in(stored: str | None) -> dict[str, str]:
    return {kind: it["shown"] for kind, it in _results(stored).items() if it.get("shown")}


def gravity(kind: str) -> int:
    """Return a key that sorts the gravest kind first."""
    kinds = list(DoubtKind)
    return kinds.index(DoubtKind(kind)) if kind in kinds else len(kinds)


def _results(stored: str | None) -> Json:
    results: Json = json.loads(stored or "{}")
    return {kind: results[kind] for kind in sorted(results, key=gravity)}
