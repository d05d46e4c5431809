"""Find a change's tests, helpers and fixtures: by their names, or else by who uses them."""

import re
from collections.abc import Collection, Sequence
from fnmatch import filter as matching
from functools import cached_property
from posixpath import basename, join, normpath

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change
from executor.landing.guard.gate_kinds import runs_tests
from executor.landing.guard.languages import is_prose, is_source, is_test_material
from executor.landing.guard.reach import SCRIPT, Reach
from executor.landing.old_tests.loops import globs_run_in_loops
from executor.landing.old_tests.mentions import stem_of, users_of, users_of_folders

_HELPER_NAME = re.compile(
    r"(^|[/_.-])(approx|assert\w*|answers?|cases|checks?|compare|expect\w*|factor(y|ies)|fakes?"
    r"|fixtures?|golden|harness|helpers?|matchers|mocks?|oracle|stubs?|support|testing|testkit"
    r"|tolerances?|verify|want)[/_.-]",
    re.IGNORECASE,
)
_TEST_CODE = re.compile(
    r"^(import|from) (pytest|unittest|hypothesis)\b|^(import)?\s*\"testing\"$"
    r"|(from |require\()['\"](node:test|vitest|@jest/globals|chai|sinon)['\"]",
    re.MULTILINE,
)
_ASSERTS = re.compile(
    r"\b(def|function|func|sub|const) ((assert|expect)|(check|verify).*\n\s+assert)"
    r"|^(assert|expect|check)\w* ?\(\) *\{|\braise AssertionError"
    r"|['\"](node:)?assert(/strict)?['\"]",
    re.MULTILINE,
)
_AFFIX = re.compile(r"^test[_-]?|[_.-]?(tests?|spec)$", re.IGNORECASE)
# The new code needs its own dependencies.
_NO_TEST = re.compile(r"^[^/]+/(requirements[^/]*\.txt|README[^/]*)$")
# A file that the interpreter or the runner loads by itself, or that would be imported in place of
# the runner. The guard protects the settings of the commonest runners, so they are not listed.
LOADED_FIRST = re.compile(
    r"(^|/)(site|user)customize\.py$|^(src/)?(_?pytest|unittest|doctest)(\.py$|/)"
    r"|(^|/)(\.rspec|\.proverc|\.busted|\.npmrc|\.taprc|\.env\.test|bunfig\.toml|dart_test\.yaml"
    r"|phpunit(\.dist)?\.xml(\.dist)?|karma\.conf\.\w+|testng\.xml|\.cargo/config(\.toml)?"
    r"|[^/]*\.(runsettings|(dist|egg)-info/entry_points\.txt))$"
)


def material_among(
    change: Change, paths: Collection[str], gates: Sequence[GateSettings]
) -> set[str]:
    """Return those of these changed paths that serve only tests.

    Code that only tests import looks like a helper, and its data like a fixture. So a guess needs
    a sign, and stands only if it leaves some code in the change.
    """
    named = {it for it in paths if is_test_material(it) or LOADED_FIRST.search(it)}
    named = {it for it in named if not _NO_TEST.search(it)}
    rest = {it for it in paths if it not in named and not is_prose(it)}
    if not (edited := [it for it in rest if change.had(it)]):
        return named
    guessed = _Guess(change, gates).among(set(edited))
    if any(map(is_source, rest - guessed)):
        return named | guessed
    likely = {it for it in guessed if is_source(it) or _HELPER_NAME.search(it)}
    if likely < rest:
        return named | likely
    return named | {it for it in likely if _TEST_CODE.search(change.old.text(it))}


class _Guess:
    """Judges files by what the parent and its gates do with them."""

    def __init__(self, change: Change, gates: Sequence[GateSettings]) -> None:
        self._change, self._reach = change, Reach(change.old, gates)

    def among(self, paths: set[str], *, through_helpers: bool = True) -> set[str]:
        if not self._has_tests:
            return set()
        modules = self._change.old.texts([it for it in paths if is_source(it)])
        untested = {it: text for it, text in modules.items() if stem_of(it) not in self._subjects}
        tests = {it for it, text in untested.items() if _TEST_CODE.search(text)}
        tests |= paths & self._named_by_gates
        signed = {it for it in untested if _HELPER_NAME.search(it) or _ASSERTS.search(untested[it])}
        suspects = tests | signed | (paths - modules.keys())
        users = self._users_of(suspects)
        others = {it for found in users.values() for it in found if not self._is_test(it)}
        if through_helpers and (helpers := set(filter(is_source, others))):
            others -= self.among(helpers, through_helpers=False)
        return {it for it in suspects if (users[it] or it in tests) and not users[it] & others}

    def _users_of(self, paths: set[str]) -> dict[str, set[str]]:
        git, commits = self._change.git, (self._change.old.commit, self._change.new.commit)
        users = users_of(git, paths, *commits)
        unnamed = [it for it in paths if not (users[it] or is_source(it))]
        return users | users_of_folders(git, unnamed, *commits)

    def _is_test(self, path: str) -> bool:
        return is_test_material(path) or path in self._named_by_gates

    @cached_property
    def _has_tests(self) -> bool:
        return bool(self._subjects or self._named_by_gates or self._runners)

    @cached_property
    def _subjects(self) -> set[str]:
        """The names of the modules that have a test named after them."""
        tests = filter(is_test_material, self._change.old.files)
        return {_AFFIX.sub("", stem_of(path)) for path in tests}

    @cached_property
    def _runners(self) -> list[tuple[str, list[str]]]:
        commands = self._reach.commands
        return [it for it in commands if runs_tests(it.words) or it.words[0] in ("cmp", "diff")]

    @cached_property
    def _named_by_gates(self) -> set[str]:
        """The scripts that check something or run in a loop, and what a runner or `diff` gets."""
        scripts = (path for path, what in self._reach.parts if what == SCRIPT)
        found = {it for it in scripts if re.search("check|test|verify", basename(it))}
        for folder, words in self._runners:
            if not any("doctest" in word or word == "--cov" for word in words):
                found |= {normpath(join(folder, word)) for word in words[1:]}
        for glob in globs_run_in_loops(self._reach.commands):
            files = matching(self._change.old.files, glob)
            found |= {it for it in files if it.count("/") == glob.count("/")}
        return found & self._change.old.files.keys()
