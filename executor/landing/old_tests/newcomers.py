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
    r"^func (TestMain|init)\(|^def load_tests\(|^setattr\("
    r"|^\S.*\.start\(\)|\bsys\.modules\b|\brequire\.cache\b|^(global|globalThis|process)\.\w+ =",
    re.MULTILINE,
)
_IMPORTED = re.compile(r"^\s*(?:from \S+ )?import (.*)|^\w+ (\w+) = require\(", re.MULTILINE)
_PATCHED = re.compile(r"^\s*(\w+)(?:\.\w+)+ *=(?!=)", re.MULTILINE)
_LISTS_FILES = re.compile(
    r"CMakeLists\.txt|Cargo\.toml|(GNUm|M)akefile(\.am)?|meson\.build|BUILD(\.bazel)?"
    r"|.*\.(rs|zig|cabal|fsproj)"
)


def meddlers(change: Change, added: Collection[str]) -> set[str]:
    """Return the new files that a runner loads, that patch a module, or that old tests name."""
    if not (added and any(map(is_test_material, change.old.files))):
        return set()
    texts = change.new.texts([path for path in added if is_source(path)])
    found = {it for it, text in texts.items() if _is_loaded(it, text) or _patches(text)}
    usual = {basename(it) for it in change.old.files if not is_source(it)}  # as in one more case
    helpers = [it for it in added if not (_is_test_file(it) or basename(it) in usual)]
    users = users_of(change.git, helpers, change.old.commit)
    return found | {it for it in helpers if any(map(is_test_material, users[it]))}


def needed_to_build(change: Change, added: Collection[str], code: Collection[str]) -> set[str]:
    """Return the new files that a build would miss, such as the `tests.rs` of a `mod tests;`."""
    lists = [path for path in code if added and _LISTS_FILES.fullmatch(basename(path))]
    words = set(re.findall(r"[\w-]+", " ".join(change.new.texts(lists).values())))
    return {path for path in added if stem_of(path) in words}


def _is_test_file(path: str) -> bool:
    return is_source(path) and is_test_material(basename(path))


def _is_loaded(path: str, text: str) -> bool:
    is_set_up = not cases_in(path, text) and _LOADED_UNASKED.search(path)
    return bool(text and (is_set_up or LOADED_FIRST.search(path)))


def _patches(text: str) -> bool:
    imported = re.findall(r"\w+", " ".join(map(" ".join, _IMPORTED.findall(text))))
    return bool(_RUNS_FIRST.search(text) or set(_PATCHED.findall(text)) & set(imported))
