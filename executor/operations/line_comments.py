"""Read comments on lines, written `FILE:LINE: text`, and quote the lines that they point to."""

import re
from collections.abc import Iterable

from executor import trees
from storage.git import Git
from storage.ledger.revisions import LineComment
from storage.terminal import well_formed

_START = re.compile(
    r"""^(?![^:\n]*(?<![^\sT[])[0-9]{1,2}:)  # a time of day names no file
    (?:[-*][ ])?                             # a bullet
    ([^\s:][^:\n]*):([0-9]{1,9})             # the file and the line
    (?:-([0-9]{1,9})|:[0-9]+)?:(?![0-9])     # the end of a range, or a column""",
    re.MULTILINE | re.VERBOSE,
)
CONTEXT_LINES = 3
LONGEST_LINE = 300


def parse(messages: Iterable[str]) -> tuple[str, list[LineComment]]:
    """Return the words about the whole change, and the comments on lines.

    A comment runs to the next one, or to the end of its message.
    """
    general, comments = [], []
    for message in messages:
        words, *rest = _START.split(message.removeprefix("\ufeff").replace("\r\n", "\n").strip())
        general.append(words.strip())
        for path, line, last, text in zip(*(rest[part::4] for part in range(4)), strict=True):
            extent = f"(to line {last}) " if last else ""
            comments.append(LineComment(path, int(line), extent + text.strip()))
    return "\n\n".join(filter(None, general)), comments


def quoted(git: Git, commit: str, comment: LineComment) -> LineComment:
    """Return the comment with its lines as the commit has them, or unchanged if it has none."""
    if not (path := _find_file(git, commit, comment.path)):
        return comment
    content = git.attempt("cat-file", "blob", f"{commit}:{path}").output
    lines = content.split("\n") if content and "\0" not in content else []
    if not 1 <= comment.line <= len(lines):
        return comment
    quote = (
        f"{'>' if number == comment.line else ' '} {number:4} | {line[:LONGEST_LINE]}".rstrip()
        for number, line in enumerate(lines, 1)
        if abs(number - comment.line) <= CONTEXT_LINES
    )
    return comment._replace(quote=well_formed("\n".join(quote)))


def _find_file(git: Git, commit: str, path: str) -> str | None:
    """Return the file that is meant. A changed one may be named as in a diff, or by its end."""
    if path in git.entries("ls-tree", "-r", "--name-only", commit):
        return path
    changed = trees.changed_paths(git, f"{commit}^", commit)
    alike = [it for it in changed if it.endswith(f"/{path}") or path.endswith(f"/{it}")]
    return alike[0] if len(alike) == 1 else None
