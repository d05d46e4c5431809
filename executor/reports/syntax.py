"""Split source code into pieces that each have one colour."""

from pathlib import PurePosixPath

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String

Piece = tuple[str, str]  # what it is, or "" if it is plain; and its text

LONGEST_TEXT = 100_000  # characters: Pygments takes about half a second for these
LONGEST_LINE = 1_000  # some lexers need quadratic time for a minified line
_ROLES = {
    "comment": (Comment,),
    "keyword": (Keyword, Operator.Word, Name.Tag),
    "string": (String,),
    "constant": (Number, Name.Builtin, Name.Constant, Name.Attribute),
    "name": (Name.Function, Name.Class, Name.Decorator, Generic.Heading, Generic.Subheading),
}


def coloured(path: str, lines: list[str]) -> list[list[Piece]]:
    """Return each line's pieces. Joined, they are always the line, whatever a lexer makes of it."""
    plain = [[("", line)] for line in lines]
    text = "\n".join(lines) + "\n"
    lexer = find_lexer_class_for_filename(PurePosixPath(path).name)
    if not lexer or len(text) > LONGEST_TEXT or any(len(it) > LONGEST_LINE for it in lines):
        return plain
    found: list[list[Piece]] = [[]]
    for _, token, value in lexer().get_tokens_unprocessed(text):
        role = next((role for role, kinds in _ROLES.items() if any(token in k for k in kinds)), "")
        first, *rest = value.split("\n")
        _extend(found[-1], role, first)
        found += ([(role, it)] if it else [] for it in rest)
    found.pop()
    is_faithful = ["".join(text for _, text in pieces) for pieces in found] == lines
    return found if is_faithful else plain


def _extend(pieces: list[Piece], role: str, text: str) -> None:
    if pieces and pieces[-1][0] == role:
        pieces[-1] = (role, pieces[-1][1] + text)
    elif text:
        pieces.append((role, text))
