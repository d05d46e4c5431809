"""The supervisor compares work that has passed the gates with what the issue asks."""

from executor.agents.report import Report
from executor.outcome import Cause, Halt, Outcome, held
from executor.steps.job import Job, Setback
from executor.supervisor.review import Review, review_prompt
from storage.model import title_key


def review(job: Job) -> None:
    """Return only if the work may go ahead."""
    if not (job.supervisor and job.project.settings.supervisor.review):
        return
    plainly = ("--no-color", "--no-ext-diff", "--no-textconv", "--stat", "--patch")
    diff = job.project.git("diff", *plainly, job.parent, job.draft)
    try:
        found = job.consult("review", review_prompt(job.issue, job.report, diff), Review)
    except Halt as halt:
        if halt.ending.outcome is Outcome.INTERRUPTED:
            raise
        why = f"The review failed, so the work is not approved. {halt.ending.detail}"
        raise Halt(held(Cause.REVIEW, why)) from halt
    job.record_opinion("review", found, about=job.draft)
    job.note("review", f"Reviewed: {found.verdict}. {found.summary}", verdict=found.verdict)
    if found.verdict == "revise" or (found.verdict == "incomplete" and not diff):
        raise Setback(Cause.REJECTED, f"A reviewer sent it back: {found.summary}")
    if found.verdict == "incomplete":
        _keep_open(job, found)


def _keep_open(job: Job, found: Review) -> None:
    """What remains is a subtask, even if the agent had mentioned it as merely related."""
    parts = [part.as_subtask() for part in found.remaining]
    titles = {title_key(part.title) for part in parts}
    others = [it for it in job.report.discovered if title_key(it.title) not in titles]
    job.report = job.report.model_copy(update={"discovered": others})
    job.amend_report(Report(status="partial", summary=found.summary, discovered=parts))
