"""Read the lines that commits add and remove, in one git call however many commits there are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from storage.git import Git

_OPTIONS = ("--always", "--root", "-p", "-U0", "--full-index", "--diff-merges=first-parent")
_COMMIT_LINE = re.compile(r"^[0-9a-f]{40,64}$", re.MULTILINE)


@dataclass
class Patch:
    """A commit's changed lines. A file's existence and a binary's content each count as a line."""

    files: set[str] = field(default_factory=set)
    added: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)

    def net(self) -> dict[str, int]:
        """Return how much more often each line occurs afterwards, however git aligned the sides."""
        lines = self.added.keys() | self.removed.keys()
        return {line: change for line in lines if (change := self.added[line] - self.removed[line])}

    def covers(self, line: str, change: int) -> bool:
        """Return whether the patch changes this line in the same direction."""
        return not change or line in (self.added if change > 0 else self.removed)


def patches(git: Git, commits: Iterable[str]) -> Iterator[Patch]:
    """Return the patch of each hash against its first parent, or of each "NEW OLD" pair."""
    output = git("diff-tree", "--stdin", *_OPTIONS, stdin="".join(f"{it}\n" for it in commits))
    return map(_parse, _COMMIT_LINE.split(output)[1:])


def _parse(text: str) -> Patch:
    patch = Patch()
    for section in text.split("\ndiff --git ")[1:]:
        header, _, hunks = section.partition("\n@@")
        patch.files.add(file := header.partition("\n")[0])
        if "\nnew file mode" in header:
            patch.added[file] += 1
        if "\ndeleted file mode" in header:
            patch.removed[file] += 1
        if binary := re.search(r"\nindex (\w+)\.\.(\w+).*\nBinary", header):
            patch.removed[binary[1]] += 1
            patch.added[binary[2]] += 1
        lines = hunks.split("\n")
        patch.added.update(line[1:] for line in lines if line.startswith("+"))
        patch.removed.update(line[1:] for line in lines if line.startswith("-"))
    return patch
