"""Choose how a sandbox's commands are kept from changing the user's files.

A new level implements `Confinement`, and is chosen in `confinement_for`.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from executor.errors import UsageError
from executor.process.running import Command
from executor.project import Project
from executor.project.repository import Repository
from executor.sandbox.bubblewrap import Bubblewrap, why_unavailable
from executor.sandbox.record import Record
from executor.sandbox.tracker_watch import watching_the_tracker
from executor.sandbox.watch import watching


class Confinement(Protocol):
    def apply(self, command: Command, *, read_only: bool) -> AbstractContextManager[Command]:
        """Give the command to run in its place. On exit, warn of changes it could not prevent."""


@dataclass(frozen=True)
class Unconfined:
    """Runs commands as they are, and warns if the user's checkout or tracker changed meanwhile."""

    project: Project
    record: Record

    @contextmanager
    def apply(self, command: Command, *, read_only: bool) -> Iterator[Command]:
        with (
            watching_the_tracker(self.project, self.record, command.log),
            watching(self.project, self.record, command.log),
        ):
            yield command


def confinement_for(project: Project, record: Record) -> Confinement:
    """Return the confinement that the settings ask for and this machine allows."""
    return Unconfined(project, record) if why_unconfined(project) else Bubblewrap(project, record)


def why_unconfined(project: Repository) -> str | None:
    """Return why commands run unconfined, or None. Raise if confinement is required but missing."""
    if project.settings.confine == "none":
        return "confinement is turned off"
    problem = why_unavailable()
    if problem and project.settings.confine == "required":
        raise UsageError(
            f"Confinement is required, but {problem}. It needs Linux, the package `bubblewrap` "
            "and the right to make namespaces. To do without it, use --confine auto."
        )
    return problem
