"""Rebuild the target when its base moves or its landings change, and update the tracker."""

from tenacity import retry, retry_if_exception, stop_after_attempt

from executor.concurrency.locks import Lock
from executor.landing.acceptance import MOST_LISTED
from executor.landing.pins import back_up
from executor.landing.remote import RemoteUnreachable
from executor.landing.removal import Removal, kept_ref, record_removal, record_withdrawals, removals
from executor.landing.replay import Rebuild, apply_rebuild, plan_rebuild
from executor.landing.shared_remote import Rejected
from executor.landing.target import Target
from executor.outcome import DATABASE_LOST, EndRun
from executor.project import Project
from executor.project.store import Store
from storage.database import Connection
from storage.errors import GitError
from storage.ledger import transitions
from storage.ledger.events import EventKind
from storage.terminal import counted, some_of

REBUILD_ATTEMPTS = 3
RESTORED = """\
{target} was deleted or reset. Put back {landings} that you had not accepted. \
`vc undo ID` takes one back."""
PRESUMED = """\
Git no longer has the commits that landed {issues}. They count as squashed into {base}. \
If that work is not there: `bd reopen ID`."""


def keep_on_base(project: Project, target: Target) -> Rebuild | None:
    """Rebuild the target unless it stands on the base. Return the rebuild, if one was applied."""
    with project.lock(Lock.LANDING):
        target.save_base()
        if target.stands_on_base():
            back_up(target)
            return None
        with project.distributed_lock(Lock.REBUILD):
            return _rebuild(project, target)


def _is_local_fault(fault: BaseException) -> bool:
    """Match faults such as `git gc --prune=now` deleting new commits that have no ref yet."""
    return isinstance(fault, GitError) and not isinstance(fault, (Rejected, RemoteUnreachable))


@retry(
    retry=retry_if_exception(_is_local_fault),
    stop=stop_after_attempt(REBUILD_ATTEMPTS),
    reraise=True,
)
def _rebuild(project: Project, target: Target) -> Rebuild | None:
    """Rebuild the target. The refs move last, so after a kill the rebuild is simply repeated."""
    target.backend.require_whole_history()
    target.fetch()
    while rebuild := plan_rebuild(target):
        if rebuild.tip != rebuild.old_tip and target.move_blocker():
            return None
        _save_dropped(target, rebuild)
        with project.writing() as db:
            if not project.still_holds_lock(db, Lock.REBUILD):  # another machine may have rebuilt
                raise EndRun(DATABASE_LOST)
            _record(db, rebuild)
            for removal in (removed := removals(db, target, rebuild, project.clone)):
                record_removal(db, removal)
        if apply_rebuild(target, rebuild):
            _finish(project, target, rebuild, removed)
            return rebuild
    return None


def _save_dropped(target: Target, rebuild: Rebuild) -> None:
    dropped = {kept_ref(landing): landing.id for landing in (*rebuild.dropped, *rebuild.withdrawn)}
    for ref, commit in dropped.items():
        target.git("update-ref", ref, commit)
    if dropped:
        target.backend.publish(dropped)


def _record(db: Connection, rebuild: Rebuild) -> None:
    accepted = {it.run_id for it in rebuild.accepted if it.run_id}
    for run_id in rebuild.found.accepted_runs | accepted:
        transitions.mark_accepted(db, run_id)
    for landing, commit in ({it: it.id for it in rebuild.restored} | rebuild.moved).items():
        if landing.run_id:
            transitions.record_commit(db, landing.run_id, commit)


def _finish(project: Store, target: Target, rebuild: Rebuild, removed: list[Removal]) -> None:
    if rebuild.cancelled:  # only after the refs move: a repeated rebuild must find the pairs
        with project.writing() as db:
            for run_id in rebuild.cancelled:
                transitions.mark_cancelled(db, run_id)
        pairs = counted(len(rebuild.cancelled) // 2, "undone landing")
        message = f"Took {pairs} off {target.name}, together with the undoing."
        project.log_event(EventKind.TARGET, message)
    if (
        rebuild.withdrawn or rebuild.unwithdrawn
    ):  # likewise: until now, no run may take their issues
        with project.writing() as db:
            record_withdrawals(db, target, rebuild)
    back_up(target, replaced=rebuild.old_tip)
    if rebuild.restored:
        restored = counted(len(rebuild.restored), "landing")
        project.log_event(EventKind.WARNING, RESTORED.format(target=target.name, landings=restored))
    if presumed := [run.issue_id for run in rebuild.found.presumed]:
        issues = some_of(presumed, MOST_LISTED)
        project.log_event(EventKind.WARNING, PRESUMED.format(issues=issues, base=target.base_name))
    replayed = counted(len(rebuild.moved), "landing")
    if rebuild.withdrawn:
        taken = f"Took {counted(len(rebuild.withdrawn), 'landing')} off {target.name}"
        rest = f", and replayed {replayed}" if rebuild.moved else ""
        project.log_event(EventKind.TARGET, f"{taken} for a revision{rest}.")
    elif rebuild.moved:
        message = f"{target.base_name} has moved. Replayed {replayed} on it."
        project.log_event(EventKind.TARGET, message)
    for removal in removed:
        project.log_event(EventKind.WARNING, removal.result.detail, issue_id=removal.issue_id)
