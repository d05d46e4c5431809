"""Choose how a sandbox's commands are kept from changing the user's files.

A new level implements `Confinement`, and is chosen in `confinement_for`.
"""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, Protocol

from executor.errors import UsageError
from executor.process.running import Command
from executor.project import Project
from executor.project.repository import Repository
from executor.sandbox import landlock
from executor.sandbox.bubblewrap import in_bubblewrap, why_unavailable
from executor.sandbox.git_logins import config_without_logins
from executor.sandbox.record import Record
from executor.sandbox.strict.command import OPTIONS, strictly
from executor.sandbox.tracker_watch import watching_the_tracker
from executor.sandbox.watch import watching

Level = Literal["none", "landlock", "bubblewrap", "strict"]


class Confinement(Protocol):
    def __call__(
        self, project: Project, record: Record, command: Command, *, read_only: bool
    ) -> AbstractContextManager[Command]:
        """Give the command to run in its place. On exit, warn of changes it could not prevent."""


@contextmanager
def unconfined(
    project: Project, record: Record, command: Command, *, read_only: bool
) -> Iterator[Command]:
    """Run the command as it is, and warn if the user's checkout or tracker changed meanwhile."""
    with watching_the_tracker(project, record, command.log), watching(project, record, command.log):
        yield command


def confinement_for(project: Repository) -> Confinement:
    """Return the confinement that the settings ask for and this machine allows."""
    levels: dict[Level, Confinement] = {
        "none": unconfined,
        "landlock": landlock.under_landlock,
        "bubblewrap": in_bubblewrap,
        "strict": strictly,
    }
    return levels[level_in_force(project)]


def level_in_force(project: Repository) -> Level:
    """Return what confines commands here. Raise if the settings require more than there is."""
    if not why_no_bubblewrap(project):
        return "strict" if project.settings.confine == "strict" else "bubblewrap"
    return "none" if why_unconfined(project) else "landlock"


def why_unconfined(project: Repository) -> str | None:
    """Return why commands run unconfined, or None. Raise if confinement is required but missing."""
    problem = why_no_bubblewrap(project)
    if not problem or project.settings.confine == "none":
        return problem
    return (other := landlock.why_unavailable()) and f"{problem}, and {other}"


def why_no_bubblewrap(project: Repository) -> str | None:
    """Return why commands run without it, so that nothing can be hidden from them, or None."""
    wanted = project.settings.confine
    if wanted == "none":
        return "confinement is turned off"
    problem = why_not_strict() if wanted == "strict" else why_unavailable()
    if problem and wanted != "auto":
        what = "Strict confinement" if wanted == "strict" else "Confinement"
        raise UsageError(
            f"{what} is required, but {problem}. {how_to_get_bubblewrap()} "
            "To do without it, use --confine auto."
        )
    return problem


def why_not_strict() -> str | None:
    """A container may allow mounts, and yet refuse a network or a /proc of our own."""
    return why_unavailable(*OPTIONS, "--proc", "/proc", "--dev", "/dev")


def how_to_get_bubblewrap() -> str:
    install = "" if shutil.which("bwrap") else "sudo apt install bubblewrap && "
    return (
        "It needs Linux, the package `bubblewrap` and the right to make namespaces. On Ubuntu "
        f"24.04: `{install}sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
    )


def readable_logins(project: Repository) -> list[str]:
    """Return a warning if nothing hides the logins in git's settings from a sandbox."""
    has_one = project.settings.forge and config_without_logins(project.git_dir)
    if has_one and why_no_bubblewrap(project):
        return [
            ".git/config holds a login, which agents and gates can read without bubblewrap. Take "
            "it out, as with `git remote set-url`: vc pushes with VC_FORGE_TOKEN."
        ]
    return []
