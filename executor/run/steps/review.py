"""Have the supervisor compare work that has passed the gates with what the issue asks."""

from executor.agents.report import Report
from executor.outcome import Cause, EndRun, Outcome, held
from executor.run.state import RepairNeeded, RunState
from executor.supervisor.review import Review, review_prompt
from storage.ledger.events import EventKind
from storage.model import title_key


def review(job: RunState) -> None:
    """Review the draft, and raise unless it may land."""
    if not (job.supervisor and job.project.settings.supervisor.review):
        return
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--stat", "--patch")
    diff = job.project.git("diff", *flags, job.parent, job.draft)
    try:
        found = job.consult("review", review_prompt(job.issue, job.report, diff), Review)
    except EndRun as end:
        if end.ending.outcome is Outcome.INTERRUPTED:
            raise
        why = f"The review failed, so the work is not approved. {end.ending.detail}"
        raise EndRun(held(Cause.REVIEW, why)) from end
    job.record_opinion("review", found, about=job.draft)
    job.log_event(
        EventKind.REVIEW, f"Reviewed: {found.verdict}. {found.summary}", verdict=found.verdict
    )
    if found.verdict == "revise" or (found.verdict == "incomplete" and not diff):
        raise RepairNeeded(Cause.REJECTED, f"A reviewer sent it back: {found.summary}")
    if found.verdict == "incomplete":
        _keep_open(job, found)


def _keep_open(job: RunState, found: Review) -> None:
    """Make the report partial, with what remains as subtasks, even if reported as related."""
    parts = [part.as_subtask() for part in found.remaining]
    titles = {title_key(part.title) for part in parts}
    others = [it for it in job.report.discovered if title_key(it.title) not in titles]
    job.report = job.report.model_copy(update={"discovered": others})
    job.amend_report(Report(status="partial", summary=found.summary, discovered=parts))
