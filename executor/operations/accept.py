"""Bringing the landings into the user's own branch. The only code that changes a checkout."""

from executor import trees
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.following import follow_base
from executor.gates.baseline import check_baseline
from executor.gates.plan import plan_gates
from executor.landing.checkout import advance, finish_interrupted
from executor.landing.target import HEADS, Commit, Target, checkout_of
from executor.outcome import Halt
from executor.project import Project
from executor.sandbox.filters import require_filters
from storage.ledger import runs, verdicts
from storage.terminal import counted


def accept(project: Project, target: Target) -> list[Commit]:
    """Fast-forward the base to the target, and return what that brought in."""
    _require_the_same_base(project, target)
    with project.lock("landing"):
        finish_interrupted(project)
    follow_base(project, target)
    if not (landings := target.waiting()):
        return []
    tip = landings[-1].id
    if not target.base_ref.startswith(HEADS):
        remote, _, branch = target.base_name.partition("/")
        raise ExecutorError(
            f"The base, {target.base_name}, is on a remote. Open a pull request from "
            f"{target.name}, or push it: git push {remote} {target.name}:{branch}"
        )
    if not project.git.is_ancestor(target.base_ref, tip):
        raise ExecutorError(target.why_it_must_stay() or "The base has just moved. Try again.")
    _require_proof(project, target, tip)
    with project.lock("landing"):
        _fast_forward(project, target, tip)
    follow_base(project, target)
    brought = counted(len(landings), "landing")
    project.note("accepted", f"Accepted {brought} into {target.base_name}.")
    return landings


def accept_if_possible(project: Project, target: Target) -> None:
    try:
        accept(project, target)
    except (ExecutorError, *ENVIRONMENT_FAULTS) as refusal:
        project.note("warning", f"Not accepted yet. {refusal}")


def _require_the_same_base(project: Project, target: Target) -> None:
    """A forgotten --base must not put work that was made for one branch on another."""
    last = target.last_base_ref()
    if last and last != target.base_ref and not project.settings.base and target.waiting():
        name = last.split("/", 2)[-1]
        raise ExecutorError(
            f"{target.name} was built on {name}, not on {target.base_name}. Say which is to take "
            f"it: `vc accept --base {name}` or `vc accept --base {target.base_name}`."
        )


def _require_proof(project: Project, target: Target, tip: str) -> None:
    """A replayed target is a tree that no gate has seen."""
    with project.reading() as db:
        if verdicts.passed_on(db, trees.code_key(project.git, tip)):
            return
        if runs.select(db, "commit_id = :tip AND gates_passed IS NULL", tip=tip):
            return  # landed with --no-gates, and marked so
    plan = plan_gates(project)
    try:
        failure = check_baseline(project, plan, tip) if plan.gates else None
    except Halt as halt:
        raise ExecutorError(halt.ending.detail) from halt
    if failure:
        raise ExecutorError(
            f"{target.name} fails its gates since it was replayed on {target.base_name}, so "
            f"nothing was accepted. `vc execute` files an issue to mend it.\n{failure.explanation}"
        )


def _fast_forward(project: Project, target: Target, tip: str) -> None:
    if folder := checkout_of(project.git, target.base_ref):
        require_filters(project.git)
        advance(project, folder, target.base_ref, tip)
    else:
        # Unlike update-ref, this refuses a branch that someone checks out at this very moment.
        only = ("--no-write-fetch-head", "--no-recurse-submodules")
        project.git("fetch", "--quiet", *only, ".", f"{tip}:{target.base_ref}")
