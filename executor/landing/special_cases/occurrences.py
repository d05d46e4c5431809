"""Find where else the values of new code occur: in its issue, in the old code, or in a test."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from executor.landing.guard import Change
from executor.landing.guard.change import Snapshot
from executor.landing.guard.languages import is_prose, is_source, is_test_material
from executor.landing.special_cases.indexes import Mentions, ValuesInTests
from executor.landing.special_cases.source import (
    LARGEST_FILE,
    Literal,
    code_and_tests,
    may_hold_tests,
)
from storage.errors import GitError
from storage.workspace import FOLDER

MOST_VALUES = 200  # the longest ones, since git's search takes time for each
MOST_FILES_READ = 10  # for one value
_GREP = ("grep", "-z", "-I", "-o", "-i", "-w", "-F", "-f", "-", "--full-name")
_DESPITE_SETTINGS = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")


class Occurrences:
    """Answers for the given values, with at most one search of the parent, made when needed."""

    def __init__(
        self, change: Change, values: Iterable[Literal], asked: Mentions, old_code: Mentions
    ) -> None:
        self._change, self._asked, self._old_code = change, asked, old_code
        self._edited_sources = set(filter(is_source, change.paths))
        longest_first = sorted({it.text for it in values}, key=lambda it: (-len(it), it))
        self._sought = set(longest_first[:MOST_VALUES])

    def is_asked_for(self, value: Literal) -> bool:
        return value in self._asked

    def is_new(self, value: Literal) -> bool:
        """Whether neither the issue nor the old code has it. For a string, settings are code."""
        if value.text not in self._sought or value in self._asked or value in self._old_code:
            return False
        return not any(
            is_source(path) or not (value.is_number or is_prose(path))
            for path in self._files.get(value.text.lower(), ())
            if not (is_test_material(path) or path in self._edited_sources)
        )

    def is_in_a_test(self, value: Literal) -> bool:
        return bool(self.old_tests.file_with(value) or self.new_tests.file_with(value))

    def test_expecting(
        self, inputs: list[Literal], answer: list[Literal], *, or_new: bool
    ) -> str | None:
        """Return an old test, or else a new one, that has the answer near one of the inputs."""
        if not inputs:
            return None
        old = self.old_tests.expecting(inputs, answer)
        return old or (self.new_tests.expecting(inputs, answer) if or_new else None)

    def is_name_of_test(self, name: str) -> bool:
        """Whether a test, a test file or a module of tests has this name."""
        if any(f"/{part}" in self._test_paths for part in (name, name.replace(".", "/"))):
            return True
        return name in self.old_tests.names or name in self.new_tests.names

    @cached_property
    def old_tests(self) -> ValuesInTests:
        found = (list(filter(is_test_material, paths)) for paths in self._files.values())
        paths = [path for its in found for path in its[:MOST_FILES_READ]]
        return _tests_among(self._change.old, [*paths, *self._change.paths])

    @cached_property
    def new_tests(self) -> ValuesInTests:
        return _tests_among(self._change.new, self._change.paths)

    @cached_property
    def _test_paths(self) -> str:
        paths = (*self._change.old.files, *self._change.paths)
        return "".join(f"/{path}\n" for path in paths if is_test_material(path))

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """The parent's files that hold each value as a word, by the value in lower case."""
        where = (self._change.old.commit, "--", f":(top,exclude){FOLDER}")
        patterns = "\n".join(self._sought)
        found = self._change.git.attempt(*_GREP, *_DESPITE_SETTINGS, *where, stdin=patterns)
        if found.status > 1:  # 1 means that there is no match
            raise GitError(f"`git grep` failed: {found.error}")
        files: dict[str, dict[str, None]] = defaultdict(dict)
        for path, text in re.findall(r"[^:]*:([^\0]*)\0(.*)\n?", found.output):
            files[text.lower()][path] = None
        return {text: list(paths) for text, paths in files.items()}


def _tests_among(snapshot: Snapshot, paths: list[str]) -> ValuesInTests:
    texts = snapshot.texts([path for path in paths if may_hold_tests(path)])
    readable = {path: it for path, it in texts.items() if len(it) <= LARGEST_FILE}
    return ValuesInTests({path: code_and_tests(path, it)[1] for path, it in readable.items()})
