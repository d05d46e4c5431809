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
# After an opening quote, the text up to the closing one; otherwise an identifier.
_NAME = r"(?P<name>(?<=')(\\.|[^'\\\n])*|(?<=\")(\\.|[^\"\\\n])*|(?<=`)[^`\n]*|\w*)"


@dataclass(frozen=True)
class Language:
    files: str  # where its runners look for tests
    test: str  # a declaration; the group `name` is the test's name
    skip: str
    inert: str  # comments, and whatever else never runs as a test
    focus: str | None = None  # a mark that skips every other test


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
    test=r"^[ \t]*(await )?(Deno\.)?[xf]?(it|test|specify)"
    r"(\.(?!describe|step)\w+(\((?:[^()]|\([^()]*\))*\)(?=\())?)*"
    r"\(((?<=Deno\.test\()\{\s*name:)?\s*(?P<quote>['\"`])(?P<name>.*?)(?<!\\)(?P=quote)",
    skip=r"\b(it|test|specify|describe|suite|context|this|t|ctx)(\.\w+)?"
    r"\.(skip|skipIf|todo|fixme|failing|fails)\b|^\s*x(it|test|describe|context)\("
    r"|^\s*(it|test|describe)\(.*\{ *(skip|todo):"
    r"|^\s*(Deno\.test|it|describe)\.ignore\b|^\s*Deno\.test\(.*[{,] *ignore:",
    inert=_BLOCK_COMMENT,
    focus=r"^[ \t]*((Deno\.)?(it|test|describe|suite)\.only\b|f(it|describe)\(['\"`])",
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
JVM = Language(
    files=r"((^|/)src/(test|[a-z]\w*Test)/.*|Tests?)\.(java|kt)$",
    test=r"^[ \t]*@(\w+\.)*((Parameterized|Repeated)?Test|TestFactory)\b"
    rf"[\s\S]{{0,2000}}?(\b(void|fun) +`?|> +(?=\w+\()){_NAME}",
    skip=r"@(\w+\.)*(Disabled\w*|Enabled(If|On|For)\w*|Ignore)\b|@Test\(.*enabled *= *false"
    r"|\bassume(True|False|That)\(|\bAssumptions\.abort\(",
    inert=_BLOCK_COMMENT,
)
CSHARP = Language(
    files=r"((^|/)([Tt]ests?|[\w.]*(Tests|\.Test))/.*|Tests?)\.cs$",
    test=r"^[ \t]*\[(\w*Fact|\w*Theory|Test|TestCase(Source)?|(Data)?TestMethod)\b"
    rf"[\s\S]{{0,2000}}?\b(void|Task|ValueTask) +{_NAME}",
    skip=r"^\s*\[(.*, *)?(Ignore|Explicit|Skip)\b|^\s*\[.*\b(Skip|Ignore) *="
    r"|\bAssert\.(Ignore|Inconclusive|Skip\w*)\(|\bSkip\.If",
    inert=_BLOCK_COMMENT,
)
RUBY = Language(
    files=r"(_(spec|test)|(^|/)test_[^/]*)\.rb$",
    test=r"^[ \t]*(def (?=test_)|[xf]?(it|specify|example|scenario|test)"
    rf"([ (]+['\"]| *(?=\{{|do\b))){_NAME}",
    skip=r"^\s*(skip|pending|omit)($|\(| +[^ =.])"
    r"|^\s*(RSpec\.)?x(it|specify|example|scenario|describe|context)\b"
    r"|^\s*(RSpec\.)?(it|specify|scenario|describe|context)\b.*, *(:(skip|pending)|(skip|pending):)"
    r"[^'\"]*(['\"][^'\"]*['\"])?[ )]*do\b",
    inert=r"^=begin[\s\S]*?^=end|^[ \t]*#.*",
    focus=r"^[ \t]*(RSpec\.)?(f(it|describe|context)[ (]+['\"A-Z]"
    r"|(it|describe|context)\b.*, *(:focus\b|focus: true))",
)
PHP = Language(
    files=r"(Test|(^|/)tests/.*)\.php$",
    test=r"^[ \t]*((final |public )*function (?=test)|(@test\b|#\[Test\])[^{;]*?function "
    rf"|(it|test)\(\s*['\"]){_NAME}",
    skip=r"\bmarkTest(Skipped|Incomplete)\(|^\s*(\}?\))?->(skip\w*|todo)\(|^\s*#\[Requires"
    r"|^\s*(it|test)\(.*\)->(skip\w*|todo)\(.*;",
    # Of a comment that declares a test, `@test` alone is left, which then reads as a decorator.
    inert=r"/\*\*((?!\*/)[\s\S])*?\s(?=@test\s)|(?<=\s@test)\s[\s\S]*?\*/"
    r"|(?<!\S)/\*[\s\S]*?\*/|^[ \t]*(//|#(?!\[)).*",
    focus=r"^[ \t]*\}\)->only\(\)",
)
ELIXIR = Language(
    files=r"_test\.exs$",
    test=rf"^[ \t]*(test|property)[ (]\"{_NAME}",
    skip=r"^\s*@(module|describe)?tag +(:skip\b|skip:)",
    inert=r"^[ \t]*#.*",
)
CPP = Language(
    files=r"((^|/)tests?/.*|(^|/)test_[^/]*|_(unit)?tests?)\.c(c|pp|xx)?$",
    test=r"^[ \t]*((TYPED_)?TEST(_[FP])?\(\s*\w+,\s*(DISABLED_)?|(TEST_CASE|SCENARIO)\(\s*\""
    rf"|BOOST_AUTO_TEST_CASE\(){_NAME}",
    skip=r"\b(GTEST_SKIP|SKIP)\(|TEST\w*\(.*\bDISABLED_",
    inert=_BLOCK_COMMENT,
)
LANGUAGES = (PYTHON, JAVASCRIPT, GO, RUST, JVM, CSHARP, RUBY, PHP, ELIXIR, CPP)


def language_of(path: str) -> Language | None:
    """Return the file's language, or None if no test runner would look into it."""
    return next((it for it in LANGUAGES if re.search(it.files, path)), None)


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
