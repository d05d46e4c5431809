"""Rich output that `bd` and `vc` share. A plain string is always text, never markup."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from storage.terminal import one_line, printable

UNLIMITED_WIDTH = 100_000
Cell = str | Text


def console(*, stderr: bool = False) -> Console:
    width = None if wraps(sys.stderr if stderr else sys.stdout) else UNLIMITED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def wraps(stream: TextIO) -> bool:
    """Whether to wrap lines. Not in a pipe, so that grep sees whole rows; `watch` sets COLUMNS."""
    return stream.isatty() or "COLUMNS" in os.environ


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def cell(content: str, style: str = "") -> Text:
    return Text(one_line(content), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, header: bool = True) -> Table:
    """Build a table without borders. When it is too wide, only the last column wraps."""
    grid = Table(box=None, pad_edge=False, show_header=header, header_style="dim")
    for name in headers[:-1]:
        grid.add_column(name, no_wrap=True)
    grid.add_column(headers[-1], overflow="fold")
    for row in rows:
        grid.add_row(*(cell(value) if isinstance(value, str) else value for value in row))
    return grid


def show(*parts: RenderableType) -> None:
    """Print each part, without the spaces that rich pads its lines with."""
    screen = console()
    renderables = (text(part) if isinstance(part, str) else part for part in parts)
    lines = (line for each in renderables for line in screen.render_lines(each, pad=False))
    pieces = [piece for line in lines for piece in _trimmed(line)]
    screen.print(Segments(pieces), crop=False, end="")


def _trimmed(line: list[Segment]) -> list[Segment]:
    while line and not line[-1].text.strip():
        line.pop()
    last = [Segment(piece.text.rstrip(), piece.style) for piece in line[-1:]]
    return [*line[:-1], *last, Segment.line()]
