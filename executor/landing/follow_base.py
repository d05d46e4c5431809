"""Keep the target up to date with its base."""

from executor.landing.rebase import keep_on_base
from executor.landing.replay import Rebuild
from executor.landing.target import Target
from executor.project import Project


def follow_base(project: Project, target: Target) -> Rebuild | None:
    """Fetch a remote base if a fetch is due, and rebuild the target if the base has moved.

    Return the rebuild, if one was made.
    """
    if target.remote:
        target.backend.fetch_base(project, target.remote)
    return keep_on_base(project, target)
