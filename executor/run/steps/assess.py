"""Have the supervisor assess the issue before money is spent on the work."""

from executor.agents.issue_context import issue_context
from executor.agents.report import Report
from executor.gates.runner import is_green
from executor.outcome import EndRun, Outcome
from executor.run.state import RunState
from executor.run.steps.no_change import close_without_change
from executor.run.steps.work import take_report
from executor.supervisor.assessment import Assessment, assessment_prompt, wording_of
from storage.ledger import assessments
from storage.ledger.events import EventKind
from storage.model import PARENT_CHILD
from storage.tracker import dependencies


def assess(job: RunState) -> None:
    """Leave advice for the worker, or end the run if there is no work to start."""
    if not (job.supervisor and job.project.settings.supervisor.assess):
        return
    assessment = _earlier_assessment(job) or _new_assessment(job)
    if assessment is None:
        return
    job.advice = assessment.as_advice()
    if assessment.verdict == "question":
        take_report(job, Report(status="question", summary=assessment.summary))
    elif assessment.verdict == "decompose" and not _was_split_before(job):
        parts = [part.as_subtask() for part in assessment.subtasks]
        take_report(job, Report(status="decomposed", summary=assessment.summary, discovered=parts))
    elif assessment.verdict == "already_done" and is_green(job.project, job.shift.plan, job.parent):
        take_report(job, Report(status="already_done", summary=assessment.summary))
        raise EndRun(close_without_change(job))


def _earlier_assessment(job: RunState) -> Assessment | None:
    with job.project.reading() as db:
        answer = assessments.latest(db, job.issue.id, "assess", wording_of(job.issue))
    earlier = Assessment.model_validate_json(answer) if answer else None
    if earlier and earlier.verdict == "question":  # a person has since said to go on regardless
        return earlier.model_copy(update={"verdict": "proceed"})
    return earlier if earlier and earlier.verdict == "proceed" else None


def _new_assessment(job: RunState) -> Assessment | None:
    with job.project.reading() as db:
        prompt = assessment_prompt(issue_context(db, job.issue))
    try:
        assessment = job.consult("assess", prompt, Assessment)
    except EndRun as end:
        if end.ending.outcome is Outcome.INTERRUPTED:
            raise
        job.warn(f"The assessment failed, so work goes on without. {end.ending.detail}")
        return None
    finally:
        job.sandbox.worktree.reset(job.parent)  # not every agent program can be made read-only
    job.record_opinion("assess", assessment, about=wording_of(job.issue))
    figures = f"{assessment.effort} effort, confidence {assessment.confidence:.0%}"
    message = f"Assessed: {assessment.verdict} ({figures})"
    job.log_event(EventKind.ASSESSMENT, message, **assessment.model_dump())
    return assessment


def _was_split_before(job: RunState) -> bool:
    with job.project.reading() as db:
        return bool(dependencies.dependents(db, job.issue.id, PARENT_CHILD))
