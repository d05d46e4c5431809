"""The commands that a gate comes down to, and which of them run tests."""

import re
from collections.abc import Sequence
from posixpath import normpath
from typing import NamedTuple

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Snapshot
from executor.landing.guard.gate_kinds import is_reader, runs_tests
from executor.landing.guard.reach import PACKAGE_MANAGERS, SHELLS, Reach
from executor.landing.guard.shell import commands
from executor.proposal import languages

_DELEGATES = {*SHELLS, *PACKAGE_MANAGERS, "make", "gmake"}
_WITH_SUBCOMMANDS = {"ruff", "cargo", "go", "mix", "deno", "dotnet", "composer", "rake", "just"}
_HOUSEKEEPING = re.compile(
    r"cd|set|export|echo|printf|exit|true|fi|done|for|test|\[+|\}|rm|mkdir|cp|mv|cat|grep|git"
)
_SAYS_TEST = re.compile(r"(?i)(?<![a-z])((run|unit)?tests?|r?specs?|e2e)(?![a-z])")
_TESTS_UNSAID = re.compile(
    r"(ctest|tox|nox|pest|paratest|prove|tap|karma|jasmine|ginkgo|gotestsum|cucumber|cypress)\b"
    r"|cargo .*(nextest|llvm-cov|tarpaulin)|mix coveralls|rake$|g?make .*\bcheck( |$)"
    r"|mvnw? .*\b(verify|package|install)\b|gradlew? .*(\bbuild|\bcheck|Test)\b"
)
_SKIPS_TESTS = re.compile(
    r"-DskipTests(?!=false)|maven\.test\.skip(?!=false)|-x test\b|--no-run\b"
    r"|\b[tn]ox\b.* (-[es]|--session) ?((lint|style|typ|mypy|doc|format|flake|pre-commit)[\w-]*,?)+"
    r"( |$)"
)


class Step(NamedTuple):
    folder: str
    words: list[str]
    tests: bool

    @property
    def language(self) -> languages.Language | None:
        return languages.of_program(self.words[0])

    @property
    def delegates(self) -> bool:
        """Whether it only starts a script, as `make lint` does."""
        return self.words[0] in _DELEGATES or self.words[0].endswith(".sh")

    @property
    def job(self) -> tuple[str, ...]:
        """Its folder, program and subcommand, which stay the same when flags and paths differ."""
        words = self.words[2:] if self.words[1:2] == ["-m"] else self.words
        return (self.folder, *words[: 2 if words and words[0] in _WITH_SUBCOMMANDS else 1])


def steps_of(files: Snapshot, gate: GateSettings) -> list[Step]:
    """Follow a gate through its scripts. One whose name says `test` is believed."""
    steps = [
        Step(normpath(folder), words, _runs_tests(words))
        for folder, words in Reach(files, [gate]).commands
        if not _HOUSEKEEPING.fullmatch(words[0])
    ]
    if _SAYS_TEST.search(gate.name) and not any(step.tests for step in steps):
        steps = [it._replace(tests=not is_reader(it.words)) for it in steps]
        steps = steps or [Step(gate.cwd, [gate.run], tests=True)]
    # What `make test` runs says more than its name.
    return [it._replace(tests=False) if _is_followed(it, steps) else it for it in steps]


def any_runs_tests(files: Snapshot, gates: Sequence[GateSettings]) -> bool:
    """Whether any gate runs tests. As a rule its own words say so, and no file is read."""
    plainly = any(_runs_tests(words) for gate in gates for words in commands(gate.run))
    return plainly or any(step.tests for gate in gates for step in steps_of(files, gate))


def _is_followed(step: Step, steps: list[Step]) -> bool:
    runners = (it for it in steps if it.tests and not it.delegates)
    return step.delegates and any(step.language in (None, it.language) for it in runners)


def _runs_tests(words: list[str]) -> bool:
    line = " ".join(words)
    if _HOUSEKEEPING.fullmatch(words[0]) or is_reader(words) or _SKIPS_TESTS.search(line):
        return False
    plain = [word for word in words if not word.startswith("-")]
    said = any(map(_SAYS_TEST.search, plain[:4]))
    return said or runs_tests(words) or bool(_TESTS_UNSAID.match(line))
