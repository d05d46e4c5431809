"""The commit point."""

from executor import backlog
from executor.landing.upkeep import keep_on_base
from executor.outcome import Cause, Ending, Halt, Outcome, interrupted
from executor.steps.job import Job
from storage.errors import UnreadableFile
from storage.tracker import lookup

WAIT_SECONDS = 0.5


def land(job: Job, commit: str) -> Ending | None:
    """Move the target to the commit. None if the target has left the commit's parent."""
    outcome = Outcome.PARTIAL if job.report.status == "partial" else Outcome.LANDED
    told = None
    while True:
        # Landed on a base that has moved, the change would be replayed with no gate and no agent.
        keep_on_base(job.project, job.shift.target)
        with job.project.lock("landing"):
            if not (obstacle := _obstacle(job)):
                _check_claim(job)
                job.record(intended_outcome=outcome, commit_id=commit)
                return Ending(outcome) if job.shift.target.swap(job.parent, commit) else None
        if obstacle != told:
            job.note("waiting", f"Landing waits. {(told := obstacle)}")
        job.project.stop.sleep(WAIT_SECONDS)


def _obstacle(job: Job) -> str | None:
    try:
        job.project.session.refresh()  # a pull may have closed the issue
    except UnreadableFile as error:
        return str(error)
    return job.shift.target.why_it_must_stay()


def _check_claim(job: Job) -> None:
    with job.project.reading() as db:
        issue = lookup.find(db, job.issue.id)
    if not backlog.is_claimed_by(issue, job.run):
        now = issue.status if issue else "deleted"
        raise Halt(interrupted(Cause.SUPERSEDED, f"A person has taken the issue; it is now {now}."))
