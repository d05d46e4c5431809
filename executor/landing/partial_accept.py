"""Replay only some of the waiting landings on the base, so that they can be accepted alone."""

from collections.abc import Sequence

from executor.errors import ExecutorError
from executor.landing.replay import pick
from executor.landing.target import Commit, Target
from executor.project.store import Store
from storage.tracker import lookup


def choose(
    project: Store, target: Target, waiting: list[Commit], ids: Sequence[str]
) -> list[Commit]:
    """Return the landings of these issues or runs, replayed on the base; with no ids, all."""
    if not ids:
        return waiting
    named = {landing for name in ids for landing in _named(project, target, waiting, name)}
    picked = pick(project.git, [it for it in waiting if it in named], target.base_tip())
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


def _named(project: Store, target: Target, waiting: list[Commit], name: str) -> list[Commit]:
    if found := [it for it in waiting if name in (it.run_id, it.issue_id)]:
        return found
    with project.reading() as db:
        issue = lookup.get(db, name)
    if found := [it for it in waiting if it.issue_id == issue.id]:
        return found
    raise ExecutorError(
        f"No landing of {issue.id} is waiting on {target.name}. See `vc accept --dry-run`."
    )
