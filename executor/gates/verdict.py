"""The possible results of a gate, and the description of a failure."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from executor.configuration.settings import GateSettings
from executor.process.output import end_of
from executor.process.running import Exit
from executor.sandbox.strict.refusals import Refusal
from storage.terminal import bulleted, counted, one_line

SHELL_COULD_NOT_RUN = (126, 127)
PYTEST_FOUND_NO_TESTS = 5
MOST_NAMED = 20
LONGEST_NAME = 200
WENT_RED = """\
A gate now fails on a commit that it passed before, so the fault is not in the code. Fix what the \
gate needs, such as a service that has stopped.
{explanation}"""


class Result(StrEnum):
    PASSED = auto()
    FLAKY = auto()  # passed, having just failed on the same tree
    FAILED = auto()
    TIMED_OUT = auto()
    COULD_NOT_RUN = auto()

    @property
    def words(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True)
class Failure:
    """The first gate that did not pass."""

    result: Result
    explanation: str
    gate: GateSettings | None = None  # None: set-up failed on this tree
    log: Path | None = None
    missed: tuple[str, ...] = ()  # the checkout's ignored files that it probably needs
    failed: tuple[str, ...] = ()  # the tests that failed, if its runner listed them
    difference: str = ""  # why it fails only in a sandbox, and the cure
    refused: frozenset[Refusal] = frozenset()  # what strict confinement kept from it

    @property
    def headline(self) -> str:
        return self.explanation.partition("\n")[0].rstrip(":.")


def result_of(gate: GateSettings, ended: Exit) -> Result:
    if ended.cut:
        return Result.TIMED_OUT
    if ended.status == 0:
        return Result.PASSED
    is_python = "pytest" in gate.run or "unittest" in gate.run
    no_tests = is_python and ended.status == PYTEST_FOUND_NO_TESTS
    if no_tests or ended.status in SHELL_COULD_NOT_RUN:
        return Result.COULD_NOT_RUN
    return Result.FAILED


def failure_of(
    gate: GateSettings, result: Result, status: int, log: Path, failed: Sequence[str] = ()
) -> Failure:
    named = f"`{gate.run}`" if gate.name == gate.run else f"{gate.name} (`{gate.run}`)"
    how = "timed out" if result is Result.TIMED_OUT else f"{result.words}, exit status {status}"
    output = end_of(log)
    if failed:  # the end of a long log shows only the last few
        names = bulleted([one_line(name)[:LONGEST_NAME] for name in failed], MOST_NAMED)
        output = f"{counted(len(failed), 'test')} failed:\n{names}\n\n{output}".strip()
    explanation = f"The gate {named} {how}" + (f":\n{output}" if output else ".")
    return Failure(result, explanation, gate, log, failed=tuple(failed))
