"""Check that a starting executor lands where the others do."""

from executor.errors import UsageError
from executor.landing.recorded_gates import save_gates
from executor.run.context import ExecutorContext
from storage.database import Connection
from storage.ledger import executors, runs
from storage.ledger.target_remotes import TargetRemote, get_remote, save_remote
from storage.terminal import counted


def join(db: Connection, shift: ExecutorContext) -> None:
    """Check this executor against the others, and record its remote and gates.

    Call it in the transaction that adds the executor's row, so that of two executors that disagree
    one is refused.
    """
    project, target = shift.project, shift.target
    remote = target.backend.remote_name
    ours = TargetRemote(remote, target.base_branch) if remote else None
    recorded = get_remote(db, target.name)
    meet_on_forge = shift.forge and project.settings.forge  # no target is shared then
    if not meet_on_forge and (elsewhere := executors.clones_at_work(db, other_than=project.clone)):
        _require_agreement(ours, recorded, elsewhere[0])
    if bool(ours) != bool(recorded):
        _require_nothing_waiting(db, target.name, recorded)
    if not ours and project.is_shared:
        _require_every_landing(db, shift)
    if ours != recorded:
        save_remote(db, target.name, ours)
    save_gates(db, project, shift.plan)


def _require_agreement(
    ours: TargetRemote | None, recorded: TargetRemote | None, clone: str
) -> None:
    if not ours:
        raise UsageError(
            f"An executor is at work in another clone, {clone}. Clones share their work through "
            "a git remote: start each executor with `--remote origin`."
        )
    if recorded and recorded.base != ours.base:
        raise UsageError(
            f"The executor in {clone} follows {recorded.base}, not {ours.base}. "
            "Leave --base out, or give --into another branch."
        )


def _require_every_landing(db: Connection, context: ExecutorContext) -> None:
    """Raise if landings wait in another clone: we would start issues without their blockers."""
    for run in runs.unaccepted(db, context.target.name):
        clone = executors.clone_of(db, run.executor_id)
        is_elsewhere = clone not in (None, context.project.clone)
        if is_elsewhere and not context.project.git.resolve(str(run.commit_id)):
            raise UsageError(
                f"Landings are waiting in another clone, {clone}. Run `vc accept` there, and "
                "push. Then start each executor with `--remote origin`."
            )


def _require_nothing_waiting(db: Connection, target: str, recorded: TargetRemote | None) -> None:
    """Refuse to move a target that has work on it: `vc accept` would no longer find that work."""
    place = f"{recorded.remote}'s {target}" if recorded else f"the local {target}"
    if any(run.target == target for run in runs.running(db)):
        raise UsageError(f"An executor is landing on {place}. End it first, with `vc stop`.")
    if waiting := runs.unaccepted(db, target):
        then = "" if recorded else " in the clone that made them, and push"
        raise UsageError(
            f"{counted(len(waiting), 'landing')} still waiting on {place}. "
            f"Run `vc accept`{then}; then try again."
        )
