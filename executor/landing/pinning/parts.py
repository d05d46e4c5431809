"""Group a change's edits into parts that should build when taken out, the least tested first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from executor.landing.pinning.edits import Edit, EditedFile, words_of
from executor.landing.pinning.lines import meaning
from executor.landing.pinning.outline import IMPORTS
from storage.terminal import some_of

MOST_NAMED = 4
_NO_BODY = re.compile(r"(\.\.\.|pass)$|raise NotImplementedError")


@dataclass(eq=False)
class Part:
    edits: Sequence[Edit]

    def texts(self) -> dict[str, str]:
        """Return the files that differ once the part is taken out."""
        return {
            file.path: file.text_without([*edits, *_imports_to_undo(file, edits)])
            for file, edits in self._by_file().items()
        }

    def __str__(self) -> str:
        """Name its files and lines, as they are after the change."""
        return some_of([_place(*it) for it in self._by_file().items()], MOST_NAMED)

    def _by_file(self) -> dict[EditedFile, list[Edit]]:
        found = defaultdict(list)
        for edit in self.edits:
            found[edit.file].append(edit)
        return found


def split(files: Sequence[EditedFile], in_tests: set[str]) -> list[Part]:
    """Return the parts, with those first that tests with these words are least likely to reach."""
    edits = _without_moves([edit for file in files for edit in file.edits])
    needs = _Needs(edits)
    restored = {it for edit in edits for it in needs.of(edit) if not it.added}
    classes = {(it.file, it.owner.rpartition(".")[0]) for it in edits if it.stub}
    passed_over = restored | {it for it in edits if it.name and (it.file, it.owner) in classes}
    own = [it for it in edits if not (it.is_import or it in passed_over or _is_abstract(it))]
    own = own or [it for it in edits if it.is_import and it.added and _changes_imports(it.file)]
    groups = {frozenset(group): group for group in map(needs.closure, own)}
    return _ranked([Part(it) for it in groups.values()], _reached(files, in_tests), in_tests)


class _Needs:
    """What else must be undone with an edit: the users of its names, and what its old lines use."""

    def __init__(self, edits: list[Edit]) -> None:
        self._users: dict[str, list[Edit]] = defaultdict(list)
        self._removed: dict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            for word in edit.gained - {edit.name}:
                self._users[word].append(edit)
            if edit.name and edit.removed:
                self._removed[edit.name].append(edit)

    def of(self, edit: Edit) -> Iterator[Edit]:
        if edit.name and edit.added and not edit.stub:
            yield from self._users[edit.name]
        for name in sorted(edit.variables):
            users = self._users[name]
            yield from (it for it in users if (it.file, it.owner) == (edit.file, edit.owner))
        for name in sorted(edit.lost - {edit.name} | ({edit.name} if edit.added else set())):
            yield from self._removed[name]

    def closure(self, edit: Edit) -> list[Edit]:
        found, seen = [edit], {edit}
        for member in found:
            new = [it for it in dict.fromkeys(self.of(member)) if it not in seen]
            seen.update(new)
            found += new
        return found


def _without_moves(edits: list[Edit]) -> list[Edit]:
    """Leave out definitions that only moved, as when a file is renamed."""
    gone = {meaning(it.old) for it in edits if it.name}
    moved = gone & {meaning(it.new) for it in edits if it.name}
    return [it for it in edits if not (it.name and meaning(it.old or it.new) in moved)]


def _is_abstract(edit: Edit) -> bool:
    return bool(edit.stub and len(edit.stub.body) == 1 and _NO_BODY.match(edit.new[-1].code))


def _changes_imports(file: EditedFile) -> bool:
    """Whether the file imports something new, as opposed to sorting its imports."""
    imports = [it for it in file.edits if it.is_import]
    old = words_of(line for it in imports for line in it.old)
    return bool(words_of(line for it in imports for line in it.new) - old)


def _imports_to_undo(file: EditedFile, undone: list[Edit]) -> list[Edit]:
    """Return the imports that only the undone lines used, and those that the restored ones use."""
    before, after = (
        words_of(line for line, owner in file.lines_without(edits) if owner != IMPORTS)
        for edits in ([], undone)
    )
    return [
        it
        for it in file.edits
        if it.is_import
        and (it.lost & (after - before) or (it.gained & before and not it.gained & after))
    ]


def _reached(files: Sequence[EditedFile], in_tests: set[str]) -> set[str]:
    """Add the words of each definition that the tests name, and so on."""
    bodies = defaultdict(set)
    for new in (file.new for file in files):
        for line, owner in zip(new.lines, new.owners, strict=True):
            bodies[owner.rpartition(".")[2]].update(line.words)
    reached, pending = set(in_tests), list(in_tests)
    for word in pending:
        new_words = bodies.pop(word, set()) - reached
        reached |= new_words
        pending += new_words
    return reached


def _ranked(parts: list[Part], reached: set[str], in_tests: set[str]) -> list[Part]:
    """Among parts that look alike, take turns between files and then between definitions."""

    def signs_of_a_test(part: Part) -> tuple[int, bool, float]:
        names = {it.owner.rpartition(".")[2] for it in part.edits if not it.is_import}
        # `__eq__` or a file's top level runs although no test names it.
        is_implied = any(not name or name.startswith("__") for name in names)
        first = part.edits[0]
        words = first.gained or first.lost or {""}
        return (
            2 if names & reached else is_implied,
            PurePosixPath(first.file.path).stem in in_tests,
            len(words & in_tests) / len(words),
        )

    seen: Counter[object] = Counter()

    def turn(part: Part) -> tuple[int, int, int]:
        rank, first = signs[part][0], part.edits[0]
        file, owner = (rank, first.file), (first.file, first.owner)
        seen.update([file, owner])
        return rank, seen[owner], seen[file]

    signs = {part: signs_of_a_test(part) for part in parts}
    turns = {part: turn(part) for part in sorted(parts, key=signs.__getitem__)}
    return sorted(turns, key=turns.__getitem__)


def _place(file: EditedFile, edits: Iterable[Edit]) -> str:
    indexes = sorted({at for edit in edits for at in file.places_of(edit)})
    spans = []
    for _, run in groupby(enumerate(indexes), lambda it: it[1] - it[0]):
        first, *rest = (file.new.lines[at].number for _, at in run)
        spans.append(f"{first}-{rest[-1]}" if rest else str(first))
    more = ",..." * (len(spans) > MOST_NAMED)
    return f"{file.path}:{','.join(spans[:MOST_NAMED])}{more}" if spans else file.path
