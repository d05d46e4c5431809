"""Fetch other machines' commits, so that a report can show them."""

from executor.landing.remote import RemoteUnreachable
from executor.landing.shared_remote import SharedRemote
from executor.project import Project

LONGEST_WAIT = 10
STALE = "Other machines' commits may be missing here. {}"


def fetch_remote(project: Project, *other_branches: str) -> str | None:
    """Fetch the shared remote, if there is one. Return a warning if that fails."""
    try:
        if remote := project.settings.remote:
            SharedRemote(project, remote, LONGEST_WAIT).fetch(
                project.settings.into, *other_branches
            )
    except RemoteUnreachable as fault:
        return STALE.format(fault)
    return None
