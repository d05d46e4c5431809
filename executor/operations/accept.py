"""Bring the landings into the user's own branch. No other operation changes a checkout."""

from collections.abc import Callable, Sequence
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.baseline import check_baseline
from executor.gates.plan import plan_gates
from executor.gates.runner import is_green
from executor.landing.accept_checks import Check, checks_due
from executor.landing.fast_forward import finish_interrupted
from executor.landing.follow_base import follow_base
from executor.landing.partial_accept import choose
from executor.landing.replay import plan_rebuild
from executor.landing.target import Commit, Target
from executor.outcome import EndRun
from executor.project import Project
from executor.project.repository import Repository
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
) -> list[Commit]:
    """Fast-forward the base to the landings of these issues, or to all, and return them.

    The gates are those that the work was run with, unless the user has given the project's by flag.
    """
    _require_the_same_base(project, target)
    with project.lock(Lock.LANDING):
        finish_interrupted(project)
    follow_base(project, target)
    _require_every_landing(target)
    if not (landings := choose(project, target, target.waiting(), ids)):
        return []
    announce(landings)
    tip = landings[-1].id
    if target.remote and not target.is_remote:
        remote, branch = target.remote.remote, target.remote.branch
        raise ExecutorError(
            f"The base, {target.base_name}, is on a remote. Open a pull request from "
            f"{target.name}, or push it: git push {remote} {target.name}:{branch}"
        )
    if not project.git.is_ancestor(target.base_ref, tip):
        raise ExecutorError(target.move_blocker() or "The base has just moved. Try again.")
    checks = _given_check(project, tip) if gates_given else checks_due(project, landings)
    _require_gates_to_pass(target, checks, tip, is_subset=bool(ids))
    with project.lock(Lock.LANDING):
        target.backend.advance_base(project, target.base_ref, target.base_branch, tip)
    follow_base(project, target)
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
) -> list[Commit]:
    """Accept, then write the issue file, since no executor does so after a person's `accept`."""
    try:
        return accept(project, target, ids, announce, gates_given=gates_given)
    finally:
        project.session.flush()  # following the base may have reopened an issue


def issue_file_is_uncommitted(project: Store) -> bool:
    """Return whether the issue file has uncommitted changes, which block `git pull --rebase`.

    Landings never commit that file.
    """
    file = Path(project.session.workspace.issue_file)
    return bool(Git(file.parent).attempt("status", "--porcelain", "--", file.name).output)


def preview(project: Store, target: Target, ids: Sequence[str] = ()) -> list[Commit]:
    """Return what `accept` would bring in. No ref moves, and no gate runs."""
    _require_the_same_base(project, target)
    target.fetch()
    rebuild = plan_rebuild(target)
    return choose(project, target, target.only_in(rebuild.tip if rebuild else target.tip()), ids)


def accept_if_possible(project: Project, target: Target) -> None:
    try:
        accept(project, target)
    except (ExecutorError, *ENVIRONMENT_FAULTS) as refusal:
        project.warn(f"Not accepted yet. {refusal}")


def _require_the_same_base(project: Repository, target: Target) -> None:
    """Raise if a forgotten --base would put work that was made for one branch on another."""
    last = target.last_base_ref()
    is_guessed = last and last != target.base_ref and not project.settings.base
    if last and is_guessed and (target.waiting() or target.expected()):
        name = last.split("/", 2)[-1]
        raise ExecutorError(
            f"{target.name} was built on {name}, not on {target.base_name}. Say which is to take "
            f"it: `vc accept --base {name}` or `vc accept --base {target.base_name}`."
        )


def _require_every_landing(target: Target) -> None:
    """Raise if the target could not be rebuilt, as after a reset, because it is checked out."""
    if not target.stands_on_base() and (blocker := target.move_blocker()):
        raise ExecutorError(blocker)


def _given_check(project: Project, tip: str) -> list[Check]:
    plan = plan_gates(project)
    return [] if is_green(project, plan, tip) else [(project, plan)]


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
