"""Move the target to a run's commit. This is the commit point of a run."""

from executor.concurrency.locks import Lock
from executor.landing.rebase import keep_on_base
from executor.outcome import RunResult
from executor.run.state import WAIT_SECONDS, RunState
from storage.ledger import transitions
from storage.ledger.events import EventKind, RunStage


def land(job: RunState, commit: str) -> RunResult | None:
    """Move the target to the commit. Return None if the target has left the commit's parent."""
    job.log_event(EventKind.STAGE, f"onto {job.shift.target.name}", stage=RunStage.LANDING)
    job.sync_with_forge()
    reported = None
    while True:
        # Landed on a base that has moved, the change would be replayed with no gate and no agent.
        keep_on_base(job.project, job.shift.target)
        with job.project.lock(Lock.LANDING):
            if not (blocker := job.refresh_tracker() or job.shift.target.move_blocker()):
                job.check_claim()
                with job.recording() as db:
                    transitions.record_intent(db, job.run.id, job.intended_outcome, commit)
                has_landed = job.shift.target.backend.land(job.run, job.parent, commit)
                return RunResult(job.intended_outcome) if has_landed else None
        if blocker != reported:
            reported = blocker
            job.log_event(EventKind.WAITING, f"Landing waits. {blocker}")
        job.project.stop.sleep(WAIT_SECONDS)
