"""Report the landings that wait to be accepted. Nothing here moves a ref or reaches a remote."""

from executor.landing.target import Commit, Target, base_last_followed, expected_landings
from executor.project.store import Store
from storage.ledger import runs
from storage.ledger.landings.survey import Survey, TargetRefs, survey
from storage.terminal import counted, some_of

MOST_LISTED = 5


def survey_local(project: Store, name: str, base_ref: str | None = None) -> Survey:
    """Survey a local target against `base_ref`, or else the base that it followed last."""
    base_ref = base_ref or base_last_followed(project, name)
    if project.settings.remote or not base_ref:
        return Survey()
    return survey(project.git, TargetRefs.local(name), base_ref, expected_landings(project, name))


def tally(project: Store, target: Target) -> tuple[int, str | None]:
    """Return the number of unaccepted landings, and a warning if the target is damaged.

    This is polled, so it tries no replay: if the base has moved, some may no longer apply.
    """
    leaving = target.leaving()
    if target.is_remote:  # git knows only what was last fetched
        with project.reading() as db:
            return sum(run.id not in leaving for run in runs.unaccepted(db, target.name)), None
    found = survey_local(project, target.name, target.base_ref)
    staying = sum(it.run_id not in leaving for it in found.waiting)
    return staying, describe_damage(target.name, found)


def count_waiting(project: Store, target: Target) -> int:
    return tally(project, target)[0]


def taken_meanwhile(project: Store, name: str) -> set[Commit]:
    return survey_local(project, name).taken


def describe_damage(name: str, found: Survey) -> str | None:
    """Return a warning if the target has lost landings."""
    remedies = []
    if found.to_restore:
        remedies.append(f"puts back {counted(len(found.to_restore), 'landing')}")
    if found.lost:
        issues = some_of([run.issue_id for run in found.lost], MOST_LISTED)
        remedies.append(f"reopens {issues}, whose work git no longer has")
    if not remedies:
        return None
    return f"{name} was deleted or reset. `vc accept` or `vc execute` {' and '.join(remedies)}."
