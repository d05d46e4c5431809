"""How a command ends: its result as JSON or in words, and its exit status after a signal."""

from collections.abc import Iterable

import typer
from rich.console import RenderableType

from executor.project import Project
from storage.cli.display import show
from storage.terminal import write_json


def print_result(as_json: bool, data: object, words: str | Iterable[RenderableType]) -> None:
    """Print the data or the words. Give a long layout as a generator, which JSON never runs."""
    if as_json:
        write_json(data)
    else:
        show(*[words] if isinstance(words, str) else words)


def exit_if_signalled(project: Project) -> None:
    if project.stop.signal:
        raise typer.Exit(128 + project.stop.signal)
