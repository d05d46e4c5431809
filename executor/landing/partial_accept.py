"""Replay only some of the waiting landings on the base, so that they can be accepted alone."""

from collections.abc import Sequence

from executor.errors import ExecutorError
from executor.landing.dropped import Dropped
from executor.landing.replay import pick
from executor.landing.sure import SureChoice
from executor.landing.target import Commit, Target
from executor.project.store import Store
from storage.ledger import runs
from storage.tracker import lookup


def choose(
    project: Store,
    target: Target,
    waiting: list[Commit],
    ids: Sequence[str],
    dropped: Sequence[Dropped] = (),
    *,
    skip_accepted: bool = False,
    sure: SureChoice | None = None,
) -> list[Commit]:
    """Return the landings of these issues or runs, replayed on the base; with no ids, all.

    With `skip_accepted`, a name may be of work that the base has, so a command can be repeated.
    With `sure`, only those of them that it chooses.
    """
    wanted = _named(project, target, waiting, ids, dropped, skip_accepted) if ids else waiting
    if sure:
        wanted = sure.narrow(target, waiting, wanted)
    return waiting if wanted == waiting else _alone(target, wanted)


def _named(
    project: Store,
    target: Target,
    waiting: list[Commit],
    ids: Sequence[str],
    dropped: Sequence[Dropped],
    skip_accepted: bool,
) -> list[Commit]:
    known = {it.run_id or it.id for it in waiting} | {it.issue_id for it in waiting}
    names = [name if name in known else _full_name(project, name) for name in ids]
    for name in (name for name in names if name not in known):
        for gone in (it for it in dropped if name in (it.run_id, it.issue_id)):
            raise ExecutorError(
                f"{name} cannot be accepted: {gone.why}. Leave it out: see `vc accept --dry-run`."
            )
        if not (skip_accepted and _has_landed(project, target, name)):
            raise ExecutorError(
                f"No landing of {name} is waiting on {target.name}. See `vc accept --dry-run`."
            )
    return [it for it in waiting if (it.run_id or it.id) in names or it.issue_id in names]


def _alone(target: Target, landings: list[Commit]) -> list[Commit]:
    picked = pick(target.git, landings, target.base_tip())
    for landing, files in picked.dropped.items():
        raise ExecutorError(
            f'"{landing.subject}" builds on a landing that you left out (conflict in '
            f"{', '.join(files)}). Name that too: see `vc accept --dry-run`."
        )
    for landing in picked.accepted:
        raise ExecutorError(
            f'"{landing.subject}" changes nothing without a landing that you left out. '
            "Name that too: see `vc accept --dry-run`."
        )
    return target.only_in(picked.tip)


def _full_name(project: Store, name: str) -> str:
    with project.reading() as db:
        return name if runs.find(db, name) else lookup.get(db, name).id


def _has_landed(project: Store, target: Target, name: str) -> bool:
    with project.reading() as db:
        named = [run] if (run := runs.find(db, name)) else runs.of_issue(db, name)
    return any(run.commit_id and run.target == target.name for run in named)
