"""How each language names its test files, declares a test and skips one."""

import re
from dataclasses import dataclass

_BESIDE_TESTS = re.compile(
    r"(^|/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e)/|(^|/)conftest\.py$"
)
_BLOCK_COMMENT = r"^[ \t]*/\*[\s\S]*?\*/|^[ \t]*//(?!go:build| \+build).*"


@dataclass(frozen=True)
class Language:
    files: str  # where its runners look for tests
    test: str  # a declaration; the group `name` is the test's name
    skip: str
    inert: str  # comments, and whatever else never runs as a test


PYTHON = Language(
    files=r"(^|/)(test[^/]*|[^/]*_tests?)\.py$",
    test=r"^[ \t]*(async )?def (?P<name>test\w*)",
    skip=r"\bmark\.(skip|xfail)|\bpytest\.(skip|xfail|importorskip)\(|\bskipTest\(|raise .*SkipTest"
    r"|@(unittest\.)?(skip|expectedFailure)|\b__test__ *= *False",
    inert=r'"""[\s\S]*?"""'
    r"|'''[\s\S]*?'''|^[ \t]*#.*"
    r"|^class (?!Test|\w*(Mixin|Base|Tests:))\w+:.*(\n([ \t].*)?$)*",
)
JAVASCRIPT = Language(
    files=r"((^|/)(tests?|specs?|__tests__)/.*|(^|[/._-])(test|spec|cy))\.[cm]?[jt]sx?$",
    test=r"^[ \t]*(await )?[xf]?(it|test|specify)"
    r"(\.(?!describe|step)\w+(\((?:[^()]|\([^()]*\))*\)(?=\())?)*"
    r"\(\s*(?P<quote>['\"`])(?P<name>.*?)(?<!\\)(?P=quote)",
    skip=r"\b(it|test|specify|describe|suite|context|this|t|ctx)(\.\w+)?"
    r"\.(skip|skipIf|todo|fixme|failing|fails)\b|^\s*x(it|test|describe|context)\("
    r"|^\s*(it|test|describe)\(.*\{ *(skip|todo):",
    inert=_BLOCK_COMMENT,
)
GO = Language(
    files=r"(^|/)[^_./][^/]*_test\.go$",
    test=r"^func (?P<name>(Test|Fuzz|Example)(?![a-z]|Main\b)\w*)\(",
    skip=r"\b(t|f|tb|T\(\))\.Skip(f|Now)?\(|^//go:build",
    inert=_BLOCK_COMMENT,
)
RUST = Language(
    files=r"\.rs$",
    test=r"^[ \t]*#\[(\w+::)*(test|rstest)\b[^{;]*?\bfn (?P<name>\w+)",
    skip=r"#\[(cfg_attr\(.*)?ignore\b|#!?\[cfg\((any\(\)|false)\)",
    inert=_BLOCK_COMMENT,
)


def language_of(path: str) -> Language | None:
    """Return the file's language, or None if no test runner would look into it."""
    return next((it for it in (PYTHON, JAVASCRIPT, GO, RUST) if re.search(it.files, path)), None)


def is_test_material(path: str) -> bool:
    """Return whether the file serves only tests. Rust's unit tests share a file with the code."""
    return bool(_BESIDE_TESTS.search(path)) or language_of(path) not in (None, RUST)
