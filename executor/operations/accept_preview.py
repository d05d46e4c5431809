"""Work out what `vc accept` would do. None of the user's refs moves, and no gate runs."""

from collections.abc import Sequence
from typing import NamedTuple

from executor.errors import ExecutorError
from executor.landing import accept_refusals
from executor.landing.accept_checks import checks_due
from executor.landing.dropped import Dropped, dropped_by
from executor.landing.fast_forward import require_a_clear_way
from executor.landing.partial_accept import choose
from executor.landing.replay import Rebuild, pick_without_undone
from executor.landing.sure import SureChoice
from executor.landing.target import Commit, Target, checkout_of
from executor.landing.waiting import on_trial, what_waits
from executor.project import Project
from executor.project.store import Store
from storage.ledger.landings.survey import Survey


class Preview(NamedTuple):
    landings: list[Commit]  # as they landed, which is how the report names them
    replays: list[Commit]  # the same, as they would stand on the base
    dropped: list[Dropped]
    rebuild: Rebuild | None
    leaving: set[str]  # the runs that would no longer wait


class Prospect(NamedTuple):
    refusal: str | None = None
    runs_gates: bool = False


def preview_accept(
    project: Store,
    target: Target,
    ids: Sequence[str] = (),
    *,
    skip_accepted: bool = False,
    sure: SureChoice | None = None,
) -> Preview:
    """Try both of the rebuilds: the one onto the base, and that of whatever `ids` leaves out."""
    accept_refusals.require_the_same_base(project, target)
    target.fetch()
    waiting, trial = what_waits(target), on_trial(target)
    line = trial.only_in(waiting.rebuild.tip) if waiting.rebuild else waiting.landings
    dropped = dropped_by(project, target, waiting.rebuild)
    replays = choose(project, trial, line, ids, dropped, skip_accepted=skip_accepted, sure=sure)
    chosen = {it.message for it in replays}  # a replay keeps the message, and that names the run
    if replays and (rest := [it for it in line if it.message not in chosen]):
        afterwards = pick_without_undone(trial, Survey(rest), replays[-1].id)
        afterwards.found = Survey(rest)
        dropped += dropped_by(project, target, afterwards)
    landings = [it for it in waiting.landings if it.message in chosen]
    runs = {it.run_id for it in landings} | {it.run_id for it in dropped}
    leaving = {*filter(None, runs), *waiting.accepted_runs}
    return Preview(landings, replays, dropped, waiting.rebuild, leaving)


def prospect_of(
    project: Project, target: Target, preview: Preview, *, gates_given: bool
) -> Prospect:
    """Return why `vc accept` would refuse as things stand, or else whether gates would decide."""
    try:
        if preview.rebuild and preview.rebuild.tip != preview.rebuild.old_tip:
            accept_refusals.require_every_landing(target)
        if not preview.replays:
            return Prospect()
        accept_refusals.require_a_base_to_move(target)
        checks = checks_due(project, preview.replays, gates_given=gates_given)
        if folder := checkout_of(project.git, target.base_ref):
            require_a_clear_way(folder, target.base_ref, preview.replays[-1].id)
    except ExecutorError as refusal:
        return Prospect(str(refusal))
    return Prospect(runs_gates=any(plan.gates for _, plan in checks))
