"""What stops `vc accept`, other than the gates. Its dry run makes the same checks."""

from executor.errors import ExecutorError
from executor.landing.target import Commit, Target
from executor.project.repository import Repository
from executor.project.store import Store
from storage.ledger import runs


def require_the_same_base(project: Repository, target: Target) -> None:
    """Raise if a forgotten --base would put work that was made for one branch on another."""
    last = target.last_base_ref()
    is_guessed = last and last != target.base_ref and not project.settings.base
    if last and is_guessed and (target.waiting() or target.expected()):
        name = last.split("/", 2)[-1]
        raise ExecutorError(
            f"{target.name} was built on {name}, not on {target.base_name}. Say which is to take "
            f"it: `vc accept --base {name}` or `vc accept --base {target.base_name}`."
        )


def require_every_landing(target: Target) -> None:
    """Raise if the target cannot be rebuilt, as after a reset, because it is checked out."""
    if not target.stands_on_base() and (blocker := target.move_blocker()):
        raise ExecutorError(blocker)


def require_a_base_to_move(target: Target) -> None:
    if target.remote and not target.is_remote:
        remote, branch = target.remote.remote, target.remote.branch
        raise ExecutorError(
            f"The base, {target.base_name}, is on a remote. Open a pull request from "
            f"{target.name}, or push it: git push {remote} {target.name}:{branch}"
        )


def require_none_sent_back(project: Store, landings: list[Commit]) -> None:
    """Raise if `vc revise` took one of the landings back while the gates ran."""
    with project.reading() as db:
        landed = runs.with_ids(db, [it.run_id for it in landings if it.run_id])
    for run in (run for run in landed if run.withdrawn_at):
        raise ExecutorError(
            f"{run.issue_id} was sent back meanwhile, so nothing was accepted. Try again."
        )
