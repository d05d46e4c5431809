"""How each language names its test files, declares a test and skips one."""

import re
from dataclasses import dataclass
from posixpath import basename

_SOURCE = (
    r"\.(pyx?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kts?|scala|groovy|clj[sc]?|cs|fs|swift|mm?|php"
    r"|[ch](c|pp|xx)?|zig|nim|cr|d|dart|exs?|erl|elm|hs|ml|lua|p[lm]|[rR]|jl|(ba|z)?sh|ps1|sql)$"
)
_TEST_FOLDER = re.compile(
    r"(^|/)(?i:tests?|specs?|e2e|cypress|step_definitions|__(tests|\w*snapshots|mocks|fixtures)__"
    r"|test[-_]?(cases|data|files|fixtures|helpers?|resources|suite|support|utils?)"
    r"|(acceptance|android|e2e|functional|integration|regression|smoke|ui|unit)[-_]?tests?)/"
    r"|(^|/)[A-Z][\w.]*(Tests|\.Test)/|^t/"
)
_TEST_FILE = re.compile(
    rf"(^|/)(conftest|setupTests|tests?([-_.][^/]*)?|test(helper|util)s?|[^/]*[-_.]tests?"
    rf"|[^/]*_unittest|[A-Z]\w*Tests?|(jest|vitest)[-.]setup){_SOURCE}"
    r"|(_spec\.(rb|lua|cr|sh)|Spec\.(scala|kt|groovy|hs)|_SUITE\.erl|\.tftest\.hcl)$"
    r"|\.(t|bats|feature|snap|ambr|golden|expected|stdout|stderr|(approved|verified)\.\w+)$"
)
# Code may have such names too, so they count only for other files.
_TEST_DATA = re.compile(
    r"(^|/)(fixtures?|snapshots?|goldens?|expected|expectations|baselines|cassettes)/"
    r"|(^|[/_.-])(expected|golden|fixtures?|test[-_]?(cases|data))([_.-][^/]*)?$",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\.(md|mdx|rst|adoc)$|(^|/)(README|CHANGE|NEWS|LICEN[CS]E)[^/]*$")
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


def is_source(path: str) -> bool:
    return bool(re.search(_SOURCE, path))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path)) and not is_source(path)


def is_test_material(path: str) -> bool:
    """Return whether the file's name says that it serves only tests, in any language.

    Rust's unit tests share a file with the code, and a `testing.py` is often offered to users.
    """
    if _TEST_FOLDER.search(path) or _TEST_FILE.search(path):
        return True
    if not is_source(path):
        return bool(_TEST_DATA.search(path))
    return language_of(path) not in (None, RUST) and basename(path) != "testing.py"
