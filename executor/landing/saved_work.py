"""Push the work of runs that did not land, and delete the remote refs that no run needs."""

from collections.abc import Collection

from executor.landing import fence
from executor.landing.shared_remote import Rejected, SharedRemote
from executor.sandbox.worktree import saved_ref
from storage.ledger import executors, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.refs import CANDIDATES, OURS, SAVED

ONLY_HERE = "Its work is saved in this clone only. {}"


def push_saved_work(hub: SharedRemote, run: Run) -> None:
    """Push the work of a run that ended without landing.

    If the run's machine was lost, its merge queue candidate becomes the saved work.
    """
    git, ref, candidate = hub.project.git, saved_ref(run.id), hub.known(CANDIDATES + run.id)
    if work := git.resolve(ref) or candidate:
        git("update-ref", ref, work)
        updates: dict[str, str | None] = {ref: work}
        updates |= {CANDIDATES + run.id: None} if candidate else {}
        hub.with_retry(lambda: hub.push(updates))


def prune_remote_refs(hub: SharedRemote, expired: Collection[str], before: int) -> None:
    """Delete the refs that nobody needs, and push saved work that could not be pushed before."""
    hub.fetch()
    there = hub.known_under(OURS)
    spent = [*(ref for ref in expired if ref in there), *_ended_candidates(hub)]
    leases = {ref: there.get(ref) for ref in _spent_leases(hub, before)}
    if spent or leases:  # if a lease has moved, the next time will do
        hub.push(dict.fromkeys([*spent, *leases]), expecting=leases)
    for run in _with_unpushed_work(hub, but_not=expired):
        try:
            push_saved_work(hub, run)
        except Rejected as refusal:
            hub.project.log_event(EventKind.WARNING, ONLY_HERE.format(refusal), run)
        with hub.project.writing() as db:
            transitions.record_saved_ref(db, run.id, saved_ref(run.id))


def _with_unpushed_work(remote: SharedRemote, but_not: Collection[str]) -> list[Run]:
    """Return this clone's runs that another executor ended, as ours was cut off or killed."""
    differing = remote.project.git.refs(SAVED).items() - remote.known_under(SAVED).items()
    ids = [ref.removeprefix(SAVED) for ref, _ in differing if ref not in but_not]
    with remote.project.reading() as db:
        ended = [run for run in runs.with_ids(db, ids) if not (run.is_running or run.commit_id)]
        ours = (None, remote.project.clone)
        return [run for run in ended if executors.clone_of(db, run.executor_id) in ours]


def _ended_candidates(remote: SharedRemote) -> list[str]:
    ids = [ref.removeprefix(CANDIDATES) for ref in remote.known_under(CANDIDATES)]
    with remote.project.reading() as db:
        return [CANDIDATES + run.id for run in runs.with_ids(db, ids) if not run.is_running]


def _spent_leases(remote: SharedRemote, before: int) -> list[str]:
    """Return the lease refs that have expired, or whose run landed.

    Once a run has landed, the target has left every tip that an earlier run could expect.
    """
    numbers = fence.numbers(remote)
    with remote.project.reading() as db:
        landed = runs.landed_with_fences(db, numbers.values())
    by_landings = {(fence.fence_ref(run.issue_id), run.fence) for run in landed}
    return [ref for ref, n in numbers.items() if (ref, n) in by_landings or n < before]
