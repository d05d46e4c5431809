"""Following the base: fetching it if it is remote, and keeping the target on it."""

from executor.landing.target import Target
from executor.landing.upkeep import keep_on_base
from executor.project import Project


def follow_base(project: Project, target: Target) -> None:
    if target.remote:
        target.remote.fetch_if_due(project)
    keep_on_base(project, target)
