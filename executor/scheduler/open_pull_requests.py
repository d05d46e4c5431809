"""The cap on the pull requests that are open at once. A revision opens none, so it is exempt."""

from executor import backlog
from executor.project.store import Store
from storage.database import Connection
from storage.ledger.forge import pulls
from storage.terminal import counted
from storage.tracker.queries import Filter


def cap_of(project: Store) -> int | None:
    settings = project.settings
    return settings.forge.max_open if settings.forge and settings.land == "pr" else None


def within_cap(db: Connection, project: Store, scope: Filter) -> Filter:
    """Return the scope or, at the cap, only those of its issues that have a pull request."""
    if (cap := cap_of(project)) is None or len(issues := pulls.issues_counted(db)) < cap:
        return scope
    return scope._replace(ids=[it for it in issues if scope.ids is None or it in scope.ids])


def cap_reached(project: Store, scope: Filter) -> str | None:
    """Say so if the cap holds back all the work that there is."""
    if (cap := cap_of(project)) is None:
        return None
    with project.reading() as db:
        if backlog.in_order(db, within_cap(db, project, scope), limit=1):
            return None
        if not backlog.in_order(db, scope, limit=1):
            return None
    return (
        f"Reached the limit of {counted(cap, 'open pull request')}. "
        "Merge or close one, or raise `max_open` under [forge]."
    )
