"""What a run leaves on the remote: its saved work, and in the end nothing else."""

from collections.abc import Collection

from executor.landing import fence
from executor.landing.shared_remote import Rejected, SharedRemote
from executor.sandbox.worktree import saved_ref
from storage.ledger import executors, runs
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.refs import CANDIDATES, OURS, SAVED

ONLY_HERE = "Its work is saved in this clone only. {}"


def push_saved_work(hub: SharedRemote, run: Run) -> None:
    """For a run that is over, and has not landed. Of one on a lost machine, its candidate stays."""
    git, ref, candidate = hub.project.git, saved_ref(run.id), hub.known(CANDIDATES + run.id)
    if work := git.resolve(ref) or candidate:
        git("update-ref", ref, work)
        updates: dict[str, str | None] = {ref: work}
        updates |= {CANDIDATES + run.id: None} if candidate else {}
        hub.with_retry(lambda: hub.push(updates))


def prune_remote_refs(hub: SharedRemote, expired: Collection[str], before: int) -> None:
    """Delete what nobody needs, and push the work that could not be pushed at the time."""
    hub.fetch()
    there = hub.known_under(OURS)
    spent = [*(ref for ref in expired if ref in there), *_ended_candidates(hub)]
    leases = {ref: there.get(ref) for ref in _spent_leases(hub, before)}
    if spent or leases:  # if a lease has moved, the next time will do
        hub.push(dict.fromkeys([*spent, *leases]), expecting=leases)
    for run in _saved_too_late(hub, but_not=expired):
        try:
            push_saved_work(hub, run)
        except Rejected as refusal:
            hub.project.log_event(EventKind.WARNING, ONLY_HERE.format(refusal), run)
        with hub.project.writing() as db:
            runs.update(db, run.id, saved_ref=saved_ref(run.id))


def _saved_too_late(hub: SharedRemote, but_not: Collection[str]) -> list[Run]:
    """As by an executor of this clone that was cut off, or killed, and whose run another ended."""
    differing = hub.project.git.refs(SAVED).items() - hub.known_under(SAVED).items()
    ids = [ref.removeprefix(SAVED) for ref, _ in differing if ref not in but_not]
    with hub.project.reading() as db:
        ended = runs.select(
            db, "id IN :ids AND ended_at IS NOT NULL AND commit_id IS NULL", ids=ids
        )
        ours = (None, hub.project.clone)
        return [run for run in ended if executors.clone_of(db, run.executor_id) in ours]


def _ended_candidates(hub: SharedRemote) -> list[str]:
    ids = [ref.removeprefix(CANDIDATES) for ref in hub.known_under(CANDIDATES)]
    with hub.project.reading() as db:
        ended = runs.select(db, "id IN :ids AND ended_at IS NOT NULL", ids=ids)
    return [CANDIDATES + run.id for run in ended]


def _spent_leases(hub: SharedRemote, before: int) -> list[str]:
    """Once a run has landed, the target has left every tip that an earlier run could expect."""
    numbers = fence.numbers(hub)
    with hub.project.reading() as db:
        landed = runs.select(
            db,
            "fence IN :numbers AND commit_id IS NOT NULL AND ended_at IS NOT NULL",
            numbers=list(numbers.values()),
        )
    by_landings = {(fence.lease_ref(run.issue_id), run.fence) for run in landed}
    return [ref for ref, n in numbers.items() if (ref, n) in by_landings or n < before]
