"""The list of the tests that one run of a gate reported."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple, Self

SEPARATOR = "::"


class Status(StrEnum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()  # or deselected, or expected to fail


class Reported(NamedTuple):
    """One test's result. Two tests may have the same file and name."""

    file: str  # from the top of the repository; a package's folder, or empty, if that is all
    name: str  # `Group::test`, `test[parameters]` or `Test/subtest`; empty for a whole file
    status: Status

    def __str__(self) -> str:
        return SEPARATOR.join(filter(None, (self.file, self.name)))


@dataclass(frozen=True)
class Results:
    tests: Sequence[Reported] = ()
    unfinished: Sequence[str] = ()  # the runners that began, and did not reach their end
    replaced: Sequence[str] = ()  # a runner's parts, such as assertions, that code has replaced

    def __bool__(self) -> bool:
        """Whether any runner was heard from."""
        return bool(self.tests or self.unfinished)

    def __add__(self, other: "Results") -> "Results":
        return Results(
            [*self.tests, *other.tests],
            [*self.unfinished, *other.unfinished],
            [*self.replaced, *other.replaced],
        )

    def having(self, status: Status) -> list[Reported]:
        return [test for test in self.tests if test.status is status]

    def pack(self) -> str:
        """Return the list as compressed text. It is sorted first, which compresses far better."""
        parts = [sorted(self.tests), self.unfinished, self.replaced]
        text = json.dumps(parts, separators=(",", ":"))
        return base64.b64encode(zlib.compress(text.encode())).decode()

    @classmethod
    def unpack(cls, packed: str) -> Self:
        tests, *rest = json.loads(zlib.decompress(base64.b64decode(packed)))
        return cls([Reported(file, name, Status(it)) for file, name, it in tests], *rest)
