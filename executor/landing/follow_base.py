"""Following the base: fetching it if it is remote, and keeping the target on it."""

import time

from executor.landing.rebase import keep_on_base
from executor.landing.remote import SECONDS_BETWEEN_FETCHES
from executor.landing.target import Target
from executor.project import Project


def follow_base(project: Project, target: Target) -> None:
    """Work can go on from a stale base, but not without the remote that the target is on."""
    if target.remote and not target.hub:
        target.remote.fetch_if_due(project)
    elif target.remote and time.monotonic() >= target.remote.due_at:
        target.fetch()
        target.remote.due_at = time.monotonic() + SECONDS_BETWEEN_FETCHES
    keep_on_base(project, target)
