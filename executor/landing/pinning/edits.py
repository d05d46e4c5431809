"""Compare two versions of a source file as edits, and write it with some of them undone."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from operator import itemgetter

from executor.landing.pinning.lines import Line, meaning
from executor.landing.pinning.outline import IMPORTS, TESTS, VARIABLE, Outline
from executor.landing.pinning.stubs import Stub, stub_for


def words_of(lines: Iterable[Line]) -> set[str]:
    return {word for line in lines for word in line.words}


@dataclass(eq=False)
class Edit:
    """A new definition, a removed one, or a hunk's lines within one definition."""

    file: "EditedFile"
    owner: str
    added: Sequence[int] = ()  # indexes of new lines
    removed: Sequence[int] = ()  # indexes of old lines
    name: str = ""  # of a definition that it adds or removes whole

    @cached_property
    def new(self) -> list[Line]:
        return [self.file.new.lines[at] for at in self.added]

    @cached_property
    def old(self) -> list[Line]:
        return [self.file.old.lines[at] for at in self.removed]

    @cached_property
    def stub(self) -> Stub | None:
        """What stands in for it, if it is a new function."""
        if not (self.name and self.added):
            return None
        span = range(self.added[0], self.added[-1] + 1)
        return stub_for(self.file.path, self.file.new.lines, span)

    @cached_property
    def gained(self) -> set[str]:
        return words_of(self.new) - words_of(self.old)

    @cached_property
    def lost(self) -> set[str]:
        return words_of(self.old) - words_of(self.new)

    @cached_property
    def variables(self) -> set[str]:
        """The variables that it introduces into an existing definition."""
        assigned = filter(None, (VARIABLE.match(line.code) for line in self.new))
        return {found["name"] for found in assigned} & self.gained

    @property
    def is_import(self) -> bool:
        return self.owner == IMPORTS

    @property
    def is_formatting(self) -> bool:
        is_rewrapped = bool(self.old and self.new) and len(self.old) != len(self.new)
        old, new = (meaning(it, is_rewrapped=is_rewrapped) for it in (self.old, self.new))
        return old == new


class EditedFile:
    def __init__(self, path: str, old: str, new: str) -> None:
        self.path, self.old, self.new = path, Outline(path, old), Outline(path, new)
        self._places: dict[int, int] = {}  # for an old line, the new one that it goes back before
        edits = [] if meaning(self.old.lines) == meaning(self.new.lines) else list(self._compare())
        self.edits = [it for it in edits if it.owner != TESTS and not it.is_formatting]
        self.tests = [line for it in edits if it.owner == TESTS for line in it.new]

    def lines_without(self, edits: Collection[Edit]) -> list[tuple[Line, str]]:
        """Return the lines with these edits undone, each with its owner."""
        old, new = self.old, self.new
        gone = {at for edit in edits if not edit.stub for at in edit.added}
        stubs = [edit.stub for edit in edits if edit.stub and edit.added[0] not in gone]
        gone.update(at for stub in stubs for at in stub.body)
        back = sorted({at for edit in edits for at in edit.removed})
        placed = [
            *((self._places[at], old.lines[at], old.owners[at]) for at in back),
            *((body.start, line, new.owners[body.start]) for body, line in stubs),
            *((at, line, new.owners[at]) for at, line in enumerate(new.lines) if at not in gone),
        ]
        return [(line, owner) for _, line, owner in sorted(placed, key=itemgetter(0))]

    def text_without(self, edits: Collection[Edit]) -> str:
        head = self.new.head if self.new.lines else self.old.head
        return head + "".join(line.text for line, _ in self.lines_without(edits))

    def places_of(self, edit: Edit) -> list[int]:
        """Return the indexes of an edit's new lines or, for a removal, of the line nearest it."""
        last = len(self.new.lines) - 1
        return list(edit.added) or [min(self._places[edit.removed[0]], last)] * (last >= 0)

    def _compare(self) -> Iterator[Edit]:
        """Compare each definition with its namesake, so that no hunk spans two of them."""
        old, new = self.old.indexes, self.new.indexes
        for it in self.new.definitions:
            if it.owner not in old:
                yield Edit(self, it.owner, added=it.span, name=it.name)
        for it in self.old.definitions:
            if it.owner not in new:
                yield Edit(self, it.owner, removed=it.span, name=it.name)
        for owner in dict.fromkeys([IMPORTS, "", TESTS, *(it for it in new if it in old)]):
            yield from self._hunks(owner, old.get(owner, []), new.get(owner, []))
        self._place_the_rest()

    def _hunks(self, owner: str, old: list[int], new: list[int]) -> Iterator[Edit]:
        matcher = SequenceMatcher(None, _keys(self.old, old), _keys(self.new, new))
        for tag, old_start, old_end, start, end in matcher.get_opcodes():
            removed, added = old[old_start:old_end], new[start:end]
            if tag == "equal":
                self._places.update(zip(removed, added, strict=True))
                continue
            yield Edit(self, owner, added, removed)
            if added:
                self._places.update(dict.fromkeys(removed, added[0]))
            elif start and owner:
                self._places.update(dict.fromkeys(removed, new[start - 1] + 1))

    def _place_the_rest(self) -> None:
        """Put removed lines back before what followed them, and methods within their class."""
        spans = {it.owner: it.span for it in self.new.definitions}
        starts = {it.span.start: spans.get(it.owner) for it in self.old.definitions}
        following = len(self.new.lines)
        for at in reversed(range(len(self.old.lines))):
            if around := spans.get(self.old.owners[at].rpartition(".")[0]):
                following = following if following in around[1:] else around.stop
            following = self._places.setdefault(at, following)
            if span := starts.get(at):
                following = span.start


def _keys(outline: Outline, indexes: list[int]) -> list[object]:
    return [(outline.lines[at].level, outline.lines[at].tokens) for at in indexes]
