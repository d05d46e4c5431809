"""Find what waits for `vc accept`, for a view that must still work when accepting would not."""

from dataclasses import replace
from typing import NamedTuple

from executor.errors import UsageError
from executor.landing.acceptance import describe_damage
from executor.landing.remote import RemoteUnreachable
from executor.landing.target import Target, base_last_followed, find_target
from executor.landing.waiting import Waiting, what_waits
from executor.project import Project
from executor.reports.fetch_remote import LONGEST_WAIT, STALE, fetch_remote


class Outlook(NamedTuple):
    waiting: Waiting
    target: Target | None = None
    stale: str | None = None  # why other machines' landings may be missing
    damage: str | None = None  # what is wrong with the target or its base


def outlook(project: Project) -> Outlook:
    try:
        target = find_target(_on_last_base(project))
        stale = fetch_remote(project, target.base_branch)
        if target.hub:
            target = replace(target, hub=replace(target.hub, longest_call=LONGEST_WAIT))
        # A landing that could not be fetched is not a lost one.
        waiting = what_waits(replace(target, expected=list) if stale else target)
    except UsageError as error:
        return Outlook(Waiting(), damage=str(error))
    except RemoteUnreachable as fault:
        return Outlook(Waiting(), stale=STALE.format(fault))
    return Outlook(waiting, target, stale, describe_damage(target.name, waiting.found))


def _on_last_base(project: Project) -> Project:
    """Default to the base that the target was built on, which a `--base` may have chosen."""
    settings = project.settings
    last = base_last_followed(project, settings.into)
    if settings.base or settings.remote or not (last and project.git.resolve(last)):
        return project
    return replace(project, settings=settings.model_copy(update={"base": last}))
