"""Keep the target up to date with its base."""

from executor.landing.rebase import keep_on_base
from executor.landing.target import Target
from executor.project import Project


def follow_base(project: Project, target: Target) -> None:
    """Fetch a remote base if a fetch is due, and rebuild the target if the base has moved."""
    if target.remote:
        target.backend.fetch_base(project, target.remote)
    keep_on_base(project, target)
