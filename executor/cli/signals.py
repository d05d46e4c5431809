"""The exit status of a command that a signal has stopped."""

import typer

from executor.project import Project


def exit_if_signalled(project: Project) -> None:
    if project.stop.signal:
        raise typer.Exit(128 + project.stop.signal)
