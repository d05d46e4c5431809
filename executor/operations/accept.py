"""Bring the landings into the user's own branch. No other operation changes a checkout."""

from collections.abc import Callable, Sequence
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.baseline import check_baseline
from executor.landing import accept_refusals
from executor.landing.accept_checks import Check, checks_due
from executor.landing.dropped import Dropped, dropped_by
from executor.landing.fast_forward import finish_interrupted
from executor.landing.follow_base import follow_base
from executor.landing.partial_accept import choose
from executor.landing.sure import SureChoice
from executor.landing.target import Commit, Target
from executor.landing.trial_gates import TrialGates
from executor.operations.accept_preview import preview_accept
from executor.outcome import EndRun
from executor.project import Project
from executor.project.store import Store
from storage.git import Git
from storage.ledger import transitions
from storage.ledger.events import EventKind
from storage.terminal import counted

FAILS = """\
{target} fails its gates as it stands on {base}, so nothing was accepted. `vc execute` with those \
gates files an issue to fix it. If they are out of date, name others with --gate."""
FAILS_ALONE = """\
Without the other landings these fail the gates, so nothing was accepted. Name those that they \
need too, or accept all."""


def accept(
    project: Project,
    target: Target,
    ids: Sequence[str] = (),
    announce: Callable[[list[Commit]], None] = lambda _: None,
    *,
    gates_given: bool = False,
    skip_accepted: bool = False,
    on_drop: Callable[[list[Dropped]], None] = lambda _: None,
    sure: SureChoice | None = None,
) -> list[Commit]:
    """Fast-forward the base to the landings of these issues, or to all, and return them.

    The gates are those that the work was run with, unless the user has given the project's by flag.
    `on_drop` hears of what is dropped on the way, even if the rest is then refused.
    With `sure`, from `only_sure`, it takes just the landings that have no doubt.
    """
    accept_refusals.require_the_same_base(project, target)
    with project.lock(Lock.LANDING):
        finish_interrupted(project)
    on_drop(dropped := dropped_by(project, target, follow_base(project, target)))
    accept_refusals.require_every_landing(target)
    line = target.waiting()
    landings = choose(project, target, line, ids, dropped, skip_accepted=skip_accepted, sure=sure)
    if not landings:
        return []
    announce(landings)
    tip = landings[-1].id
    accept_refusals.require_a_base_to_move(target)
    if not project.git.is_ancestor(target.base_ref, tip):
        raise ExecutorError(target.move_blocker() or "The base has just moved. Try again.")
    checks = checks_due(project, landings, gates_given=gates_given)
    _require_gates_to_pass(target, checks, tip, is_subset=bool(ids) and landings != line)
    with project.lock(Lock.LANDING):
        accept_refusals.require_none_sent_back(project, landings)
        target.backend.advance_base(project, target.base_ref, target.base_branch, tip)
    on_drop(dropped_by(project, target, follow_base(project, target)))
    with project.writing() as db:  # a landing that was picked out of the line is a new commit
        for landing in landings:
            if landing.run_id:
                transitions.record_commit(db, landing.run_id, landing.id)
    brought = counted(len(landings), "landing")
    project.log_event(EventKind.ACCEPTED, f"Accepted {brought} into {target.base_name}.")
    return landings


def accept_and_export(
    project: Project,
    target: Target,
    ids: Sequence[str] = (),
    announce: Callable[[list[Commit]], None] = lambda _: None,
    *,
    gates_given: bool = False,
    skip_accepted: bool = False,
    on_drop: Callable[[list[Dropped]], None] = lambda _: None,
    sure: SureChoice | None = None,
) -> list[Commit]:
    """Accept, then write the issue file, since no executor does so after a person's `accept`."""
    try:
        return accept(
            project,
            target,
            ids,
            announce,
            gates_given=gates_given,
            skip_accepted=skip_accepted,
            on_drop=on_drop,
            sure=sure,
        )
    finally:
        project.session.flush()  # following the base may have reopened an issue


def only_sure(
    project: Project, *, gates_given: bool = False, unattended: bool = False
) -> SureChoice:
    """Return the choice of landings with no doubt, which runs gates to find what needs the rest."""
    return SureChoice(project, TrialGates(project, gates_given, "accepted"), unattended)


def issue_file_is_uncommitted(project: Store) -> bool:
    """Return whether the issue file has uncommitted changes, which block `git pull --rebase`.

    Landings never commit that file.
    """
    file = Path(project.session.workspace.issue_file)
    return bool(Git(file.parent).attempt("status", "--porcelain", "--", file.name).output)


def preview(project: Store, target: Target, ids: Sequence[str] = ()) -> list[Commit]:
    """Return what `accept` would bring in. No ref moves, and no gate runs."""
    return preview_accept(project, target, ids).landings


def accept_if_possible(project: Project, target: Target) -> None:
    """Accept what `auto_accept` asks for. A refusal is only a warning."""
    is_choosy = project.settings.auto_accept == "sure"
    try:
        accept(project, target, sure=only_sure(project, unattended=True) if is_choosy else None)
    except (ExecutorError, *ENVIRONMENT_FAULTS) as refusal:
        project.warn(f"Not accepted yet. {refusal}")


def _require_gates_to_pass(
    target: Target, checks: list[Check], tip: str, *, is_subset: bool
) -> None:
    for project, plan in checks:
        try:
            failure = check_baseline(project, plan, tip) if plan.gates else None
        except EndRun as end:
            raise ExecutorError(end.ending.detail) from end
        if failure:
            template = FAILS_ALONE if is_subset else FAILS
            refusal = template.format(target=target.name, base=target.base_name)
            raise ExecutorError(f"{refusal}\n{failure.explanation}")
