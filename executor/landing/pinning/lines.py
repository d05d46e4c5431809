"""Read a source file as lines of code, apart from its comments, docstrings and layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, splitext

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, String
from pygments.util import ClassNotFound

WORD = re.compile(r"\w+")
BRACKETS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(r"\w+|\S")
_INDENTED = {"Python", "Cython", "Haskell", "Elm", "Nimrod", "F#"}  # where indentation is syntax
_READ_AS = {".cjs": "js", ".mts": "ts", ".cts": "ts", ".svelte": "html"}


@dataclass
class Line:
    """A line of code, with the lines of comments, docstrings and space that follow it."""

    number: int
    text: str
    code: str  # the line itself, without its comment
    tokens: tuple[str, ...]
    indent: int
    brackets: str  # those that are open where it begins
    is_in_string: bool
    level: int = 0  # of indentation, where that has a meaning

    @cached_property
    def words(self) -> set[str]:
        return set(WORD.findall(self.code))


def read_lines(path: str, text: str) -> tuple[str, list[Line]]:
    """Return what precedes the first line of code, and the lines. Together they are the text."""
    lexer = _lexer_for(path, text)
    is_indented = lexer.name in _INDENTED
    lines = list(_lines_of_code(lexer, text, is_indented))
    raw = [f"{line}\n" for line in text.split("\n")[:-1]]
    starts = [*(line.number - 1 for line in lines), len(raw)]
    indents = [0]
    for line, start, end in zip(lines, starts, starts[1:], strict=False):
        line.text = "".join(raw[start:end])
        line.indent = len(raw[start]) - len(raw[start].lstrip())
        if is_indented and not (line.brackets or line.is_in_string):
            indents = [*(it for it in indents if it < line.indent), line.indent]
            line.level = len(indents)
    return "".join(raw[: starts[0]]), lines


def meaning(lines: Sequence[Line], *, is_rewrapped: bool = False) -> tuple[str, ...]:
    """Return the tokens, without the punctuation that formatters add and remove."""
    optional = (";", "\\", "(", ")") if is_rewrapped else (";", "\\")
    tokens = [it for line in lines for it in (*["\t"] * line.level, *line.tokens)]
    return tuple(
        token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if token not in optional and not (token == "," and following in ("", *BRACKETS.values()))
    )


def _lexer_for(path: str, text: str) -> Lexer:
    name, extension = basename(path), splitext(path)[1]
    if not extension:
        first = text.partition("\n")[0]
        name = "a.py" if "python" in first else "a.js" if "node" in first else "a.sh"
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return get_lexer_by_name(_READ_AS.get(extension, "text"))


def _lines_of_code(lexer: Lexer, text: str, is_indented: bool) -> Iterator[Line]:
    number, code, brackets = 1, "", ""
    tokens: list[str] = []
    begins = brackets, False
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        is_comment = kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile)
        is_code = not (is_comment or (kind in String.Doc and not (is_indented and brackets)))
        is_string = is_code and kind in String
        for position, piece in enumerate(value.split("\n")):
            if position:
                if tokens:
                    yield Line(number, "", code.strip(), tuple(tokens), 0, *begins)
                number, code, tokens, begins = number + 1, "", [], (brackets, is_string)
            if not is_code:
                continue
            code += piece
            if is_string:
                tokens += [piece.replace("'", '"')] if piece else []
                continue
            for token in _TOKEN.findall(piece):
                tokens.append(token)
                if token in BRACKETS:
                    brackets += token
                elif token == BRACKETS.get(brackets[-1:]):
                    brackets = brackets[:-1]
