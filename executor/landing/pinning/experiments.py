"""Read a change as parts, and make the commit that lacks one of them."""

import re

from executor.landing.guard.change import Change, File
from executor.landing.guard.languages import is_test_material
from executor.landing.guard.mixing import with_files
from executor.landing.pinning.edits import EditedFile, words_of
from executor.landing.pinning.lines import WORD
from executor.landing.pinning.parts import Part, split
from executor.landing.pinning.scope import code_paths

# Tokenising takes seconds for each megabyte, and longer for minified code.
MOST_CHARACTERS = 2_000_000
LONGEST_LINE = 2_000
MOST_EDITS = 1_000
_EXAMPLE = re.compile(r"\n[ \t]*(>>> |/// ```)")  # a test within a docstring


class SplitChange:
    def __init__(self, change: Change) -> None:
        self._change = change
        self.too_large: list[str] = []
        files = self._read(code_paths(change))
        tests = [path for path in change.written if is_test_material(path)]
        inline = [line for file in files for line in file.tests]
        has_examples = any(_EXAMPLE.search(it.text) for file in files for it in file.new.lines)
        self._has_tests_in_code = bool(inline) or has_examples
        self.parts = split(files, words_of(inline) | self._words_added_to(tests))

    @property
    def whole(self) -> Part:
        return Part(list(dict.fromkeys(edit for part in self.parts for edit in part.edits)))

    def without(self, part: Part) -> str:
        """Return a scratch commit that has the change, and its tests, but not this part."""
        change, files = self._change, {}
        for path, text in part.texts().items():
            mode = (change.written.get(path) or change.old.files[path]).mode
            is_as_before = path in change.old.files and text == f"{change.old.text(path)}\n"
            files[path] = change.old.files[path] if is_as_before else File(mode, self._store(text))
        return with_files(change.git, change.new.commit, files)

    def without_any(self) -> str | None:
        """Return a scratch commit with only the change's tests, if they have files of their own."""
        if self._has_tests_in_code:
            return None
        change = self._change
        tests = {path: change.written.get(path) for path in filter(is_test_material, change.paths)}
        return with_files(change.git, change.old.commit, tests)

    def _store(self, text: str) -> str:
        return self._change.git("hash-object", "-w", "--stdin", stdin=text)

    def _read(self, paths: list[str]) -> list[EditedFile]:
        old, new = self._change.old.texts(paths), self._change.new.texts(paths)
        unread = self._change.old.too_large | self._change.new.too_large
        files, characters, edits = [], MOST_CHARACTERS, MOST_EDITS
        for path in sorted(paths, key=lambda it: len(old[it]) + len(new[it])):
            both = f"{old[path]}\n{new[path]}"
            characters -= len(both)
            is_minified = max(map(len, both.split("\n"))) > LONGEST_LINE
            if path not in unread and not is_minified and min(characters, edits) > 0:
                file = EditedFile(path, old[path], new[path])
                if (edits := edits - len(file.edits)) >= 0:
                    files.append(file)
                    continue
            self.too_large.append(path)
        return sorted(files, key=lambda file: file.path)

    def _words_added_to(self, paths: list[str]) -> set[str]:
        old, new = self._change.old.texts(paths), self._change.new.texts(paths)
        added = (it for path in paths for it in {*new[path].split("\n")} - {*old[path].split("\n")})
        return {word for line in added for word in WORD.findall(line)}
