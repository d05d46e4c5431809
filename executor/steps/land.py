"""The commit point."""

from executor.landing.fence import land_fenced
from executor.landing.upkeep import keep_on_base
from executor.outcome import Ending
from executor.steps.job import WAIT_SECONDS, Job


def land(job: Job, commit: str) -> Ending | None:
    """Move the target to the commit. None if the target has left the commit's parent."""
    job.note("stage", f"onto {job.shift.target.name}", stage="landing")
    told = None
    while True:
        # Landed on a base that has moved, the change would be replayed with no gate and no agent.
        keep_on_base(job.project, job.shift.target)
        with job.project.lock("landing"):
            if not (obstacle := job.refresh_tracker() or job.shift.target.why_it_must_stay()):
                job.check_claim()
                job.record(intended_outcome=job.intended_outcome, commit_id=commit)
                return Ending(job.intended_outcome) if _swap(job, commit) else None
        if obstacle != told:
            job.note("waiting", f"Landing waits. {(told := obstacle)}")
        job.project.stop.sleep(WAIT_SECONDS)


def _swap(job: Job, commit: str) -> bool:
    target = job.shift.target
    if target.hub:
        return land_fenced(target.hub, job.run, job.parent, commit)
    return target.swap(job.parent, commit)
