"""The result of one check."""

from collections.abc import Sequence
from typing import NamedTuple

FIX = "Run `bd doctor --fix`."


class Finding(NamedTuple):
    check: str
    problem: str
    subjects: Sequence[str] = ()  # mostly ids; none means that all is well
    cure: str = FIX
    fatal: bool = False  # the tracker cannot be used, or gives wrong answers
