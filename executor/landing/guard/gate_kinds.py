"""Tell the gates that run the code from those that only read it."""

import re
from collections.abc import Sequence

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Snapshot
from executor.landing.guard.reach import PACKAGE_MANAGERS, SHELLS, Reach

_TEST_RUNNER = re.compile(
    r"py\.?test|unittest|jest|vitest|mocha|ava|bats|rspec|(simple-)?phpunit|pest|ctest|(--)?test"
)
_BUILD_WITH_TESTS = re.compile(
    r"(sh )?(mvnw?|gradlew?) (.* )?(\S*:)?(test|verify|install|package|build|(?<!\w:)check)( |$)"
    r"|bundle exec (rake|rails|ruby) .*(test|spec)|composer .*\btest$"
)
_READER = re.compile(
    r"(python[\d.]* -m )?(ruff|flake8|pylint|pyflakes|pycodestyle|black|isort|mypy|(based)?pyright"
    r"|ty|bandit|compileall|py_compile|lint-imports|codespell|pre-commit)( |$)"
    r"|(eslint|oxlint|stylelint|prettier|biome|standard|xo|tsd|gofmt|goimports|golangci-lint"
    r"|staticcheck|rustfmt|rubocop|shellcheck|shfmt|clang-(format|tidy)|\w+lint(-cli2?)?)( |$)"
    r"|(go|cargo|deno|dotnet|mix) (vet|fmt|format|lint|clippy|check)( |$)|(vue-)?tsc .*--noEmit"
    r"|(bundle exec )?(rubocop|standardrb|srb)( |$)|(pint|php-cs-fixer|phpcs|phpstan|psalm)( |$)"
    r"|mix (credo|dialyzer)( |$)|mvnw? (-\S+ )*(spotless|checkstyle):check$"
)
_PLUMBING = {*SHELLS, *PACKAGE_MANAGERS, "make", "cd", "set", "echo", "exit", "fi", "done"}
_READER_NAME = re.compile(
    r"((sh|bash|make|npm|run|check)\W+|\./)*(lint(er|ing)?|format(ting)?|fmt|style|vet|typing"
    r"|types?(\W?check)?)(\W(check|sh|ci))?",
    re.IGNORECASE,
)


def testing_gates(snapshot: Snapshot, gates: Sequence[GateSettings]) -> list[GateSettings]:
    """Return the gates but for linters, formatters and type checkers. A build may serve a test."""
    return [gate for gate in gates if not _only_reads(snapshot, gate)]


def _only_reads(snapshot: Snapshot, gate: GateSettings) -> bool:
    commands = [it.words for it in Reach(snapshot, [gate]).commands]
    others = [words for words in commands if not is_reader(words)]
    if any(map(runs_tests, others)):
        return False
    is_all_known = others != commands and all(words[0] in _PLUMBING for words in others)
    return is_all_known or bool(_READER_NAME.fullmatch(gate.name))


def is_reader(command: list[str]) -> bool:
    """Whether the command starts a linter, a formatter or a type checker."""
    return bool(_READER.match(" ".join(command)))


def runs_tests(command: list[str]) -> bool:
    """Whether the command starts a test runner, which the shell's own `test` is not."""
    if _BUILD_WITH_TESTS.match(" ".join(command)):
        return True
    return command[0] != "test" and any(map(_TEST_RUNNER.fullmatch, command[:3]))
