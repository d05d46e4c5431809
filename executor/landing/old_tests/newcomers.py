"""Judge new test files: most only add tests, but some change how the old ones run."""

import re
from collections.abc import Collection
from posixpath import basename

from executor.landing.guard.cases import cases_in
from executor.landing.guard.change import Change
from executor.landing.guard.languages import is_source, is_test_material
from executor.landing.old_tests.material import LOADED_FIRST
from executor.landing.old_tests.mentions import stem_of, users_of

_LOADED_UNASKED = re.compile(
    r"(^|/)(conftest|__init__)\.py$|(^|/)(__mocks__|support)/|(?i:setup)[^/]*$"
)
_RUNS_FIRST = re.compile(
    r"^func (TestMain|init)\(|^var _ = func\b|^def load_tests\(|^\s*setattr\(|^\S.*\.start\(\)"
    r"|\bpatch\b.*\.start\(\)|\bscope=.(session|package)|\bsys\.modules\b|\brequire\.cache\b"
    r"|^(global|globalThis|process)\.\w+ =|^Object\.(assign|defineProperty)\("
    r"|^(RSpec\.configure|\w+\.(class_eval|prepend))\b",
    re.MULTILINE,
)
_IMPORTED = re.compile(r"^\s*(?:from \S+ )?import (.*)|^\w+ (\w+) = require\(", re.MULTILINE)
_PATCHED = re.compile(r"^\s*(\w+)(?:\.\w+|\[[^]\n]*\])+ *=(?!=)", re.MULTILINE)
_REDIRECTED = re.compile(r"(?<![=-])> ?[\"']?([\w$./-]+)")
_WRITES = re.compile(
    r"\b(sed -i|cp|mv|rm|git checkout) |\bopen\(.*[\"'][wa]b?[\"']"
    r"|\b(write_text|write_bytes|[wW]riteFile\w*|copy[fF]ile\w*|unlink\w*)\("
)
_LISTS_FILES = re.compile(
    r"CMakeLists\.txt|Cargo\.toml|(GNUm|M)akefile(\.am)?|meson\.build|BUILD(\.bazel)?"
    r"|.*\.(rs|zig|cabal|fsproj)"
)


def meddlers(change: Change, added: Collection[str]) -> set[str]:
    """Return the new files that a runner loads, that alter other files, or that old tests name."""
    if not (added and (tests := [it for it in change.old.files if is_test_material(it)])):
        return set()
    texts = change.new.texts([path for path in added if is_source(path)])
    at_stake = {basename(it) for it in (*tests, *filter(change.had, change.paths))}
    found = {path for path in added if LOADED_FIRST.search(path)}
    for path, text in texts.items():
        if _is_set_up(path, text) or _patches(text) or _overwrites(text, at_stake):
            found.add(path)
    usual = {basename(it) for it in change.old.files if not is_source(it)}  # as in one more case
    helpers = [it for it in added if not (_is_test_file(it) or basename(it) in usual)]
    users = users_of(change.git, helpers, change.old.commit)
    return found | {it for it in helpers if any(map(is_test_material, users[it]))}


def needed_to_build(change: Change, added: Collection[str], code: Collection[str]) -> set[str]:
    """Return the new files that the code would miss: its data, or the file of a `mod tests;`."""
    lists = [path for path in code if added and _LISTS_FILES.fullmatch(basename(path))]
    words = set(re.findall(r"[\w-]+", " ".join(change.new.texts(lists).values())))
    data = [path for path in added if not (is_source(path) or LOADED_FIRST.search(path))]
    users = users_of(change.git, data, change.new.commit)
    listed = {path for path in added if stem_of(path) in words}
    return listed | {path for path in data if not users[path].isdisjoint(code)}


def _is_test_file(path: str) -> bool:
    return is_source(path) and is_test_material(basename(path))


def _is_set_up(path: str, text: str) -> bool:
    return bool(text and _LOADED_UNASKED.search(path) and not cases_in(path, text))


def _overwrites(text: str, names: set[str]) -> bool:
    """Whether a line writes to a file of one of these names. Before a `>`, a file is only read."""
    redirected = (basename(it) for it in _REDIRECTED.findall(text))
    writing = " ".join(line for line in text.split("\n") if _WRITES.search(line))
    return not names.isdisjoint([*redirected, *re.findall(r"[\w.-]+", writing)])


def _patches(text: str) -> bool:
    imported = re.findall(r"\w+", " ".join(map(" ".join, _IMPORTED.findall(text))))
    return bool(_RUNS_FIRST.search(text) or set(_PATCHED.findall(text)) & set(imported))
