"""Find the source of a test that a runner has named, in any language that is indented."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from executor.gates.results.model import SEPARATOR, Reported
from executor.landing.guard.cases import block_at
from executor.landing.guard.change import Snapshot
from executor.landing.guard.languages import is_source

Words = frozenset[str]

_WITH_PARAMETERS = re.compile(r"([\w.:$]+)(?:\[.*|\([\w, ]*\)(?:\[.*)?)|(Test\w*)/.*", re.DOTALL)
_DECLARATION = re.compile(
    r"\b(?:def|fn|func?|function|void|sub|class|mod|const|let|var) +(?P<name>\w+)"
    r"|^(?P<constant>\w+) *[:=]"
    r"|^\s*@?[\w.]+[ (](?P<quote>['\"`])(?P<title>.*?)(?<!\\)(?P=quote)"
)
_COMMENT = re.compile(r'(?<!\S)(#(?!\[)|//).*|(?<=:\n)\s*"""[\s\S]*?"""')
# What any test may say, however little it checks.
_BOILERPLATE = re.compile(
    r"(assert|expect|require)\w*|to[A-Z]\w*|(deep|strict|Strict)*[eE]qual|(Error|Fatal)f?"
    r"|def|fn|func|function|void|public|async|await|const|let|var|if|do|end|pass|None|self"
    r"|[tT]|it|[tT]est|testing|got|want"
)


class Function(NamedTuple):
    """A test as it is written, which runs as one case or as many."""

    file: str
    name: str

    @property
    def own_name(self) -> str:
        return self.name.rpartition(SEPARATOR)[2]


def function_of(test: Reported) -> Function:
    match = _WITH_PARAMETERS.fullmatch(test.name)
    return Function(test.file, match[1] or match[2] if match else test.name)


def words_in(text: str) -> Words:
    words = set(re.findall(r"\w+", _COMMENT.sub("", text)))
    return frozenset(word for word in words if not _BOILERPLATE.fullmatch(word))


class Declaration(NamedTuple):
    path: str
    words: Words  # of its decorators and its body
    reach: Words  # with those of the tables, helpers and fixtures that it names in its file


class Declarations:
    """Looks in a test's own file and then, since a runner may name none, in the changed files."""

    def __init__(
        self, snapshot: Snapshot, functions: Iterable[Function], changed: Collection[str]
    ) -> None:
        paths = sorted(filter(is_source, {*changed, *(it.file for it in functions)}))
        self._files = {path: _File(path, text) for path, text in snapshot.texts(paths).items()}
        self._declaring = defaultdict(list)
        for path in filter(is_source, changed):
            for name in self._files[path].declared:
                self._declaring[name].append(self._files[path])

    def of(self, function: Function) -> Declaration | None:
        own = self._files.get(function.file)
        if own and function.own_name in own.declared:
            return own.declaration(function)
        files = self._declaring[function.own_name]
        in_its_package = (it for it in files if it.path.startswith(function.file))
        return next(in_its_package, files[0]).declaration(function) if files else None


class _File:
    def __init__(self, path: str, text: str) -> None:
        self.path, self._lines = path, text.split("\n")
        self._words: dict[int, Words] = {}
        self.declared: dict[str, list[int]] = {}  # the lines that declare each name
        for number, line in enumerate(self._lines):
            if match := _DECLARATION.search(line):
                name = match["name"] or match["constant"] or match["title"]
                self.declared.setdefault(name, []).append(number)

    def declaration(self, function: Function) -> Declaration:
        line = 0
        for name in function.name.split(SEPARATOR):  # each is looked for below its group
            if lines := self.declared.get(name):
                line = lines[min(bisect_left(lines, line), len(lines) - 1)]
        words = self._words_at(line, function.own_name)
        used = (self._words_at(self.declared[it][0], it) for it in words if it in self.declared)
        return Declaration(self.path, words, words.union(*used))

    def _words_at(self, line: int, name: str) -> Words:
        if line not in self._words:
            block = block_at(self._lines, line)
            head = self._lines[line].replace(name, "", 1)
            parts = (*self._lines[block.start : line], head, *self._lines[line + 1 : block.stop])
            self._words[line] = words_in("\n".join(parts))
        return self._words[line]
