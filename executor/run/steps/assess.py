"""Have the supervisor assess the issue before money is spent on the work."""

from executor.agents.report import Report
from executor.backlog import ACTOR
from executor.gates.runner import is_green
from executor.outcome import CLOSING, EndRun, Outcome
from executor.run.state import RunState
from executor.run.steps import prompts
from executor.run.steps.no_change import close_without_change
from executor.run.steps.work import take_report
from executor.supervisor.assessment import Assessment, wording_of
from storage.ledger import assessments, issue_snapshots, revisions, runs
from storage.ledger.events import EventKind
from storage.ledger.landings.commits import ISSUE, commits
from storage.model import PARENT_CHILD
from storage.tracker import dependencies

PLAIN_TYPES = ("task", "bug")
OVERRULED = "The assessor calls it done, but a person has come back to it since. Work goes on."


def assess(job: RunState) -> None:
    """Leave advice for the worker, or end the run if there is no work to start."""
    if not (job.supervisor and _is_worth_assessing(job)):
        return
    assessment = _earlier_assessment(job) or _new_assessment(job)
    if assessment is None:
        return
    if assessment.verdict == "already_done" and _is_wanted_again(job):
        job.warn(OVERRULED)  # and the worker is spared the advice
        return
    job.advice = assessment.as_advice()
    if assessment.verdict == "question":
        take_report(job, Report(status="question", summary=assessment.summary))
    elif assessment.verdict == "decompose" and not _was_split_before(job):
        parts = [part.as_subtask() for part in assessment.subtasks]
        take_report(job, Report(status="decomposed", summary=assessment.summary, discovered=parts))
    elif assessment.verdict == "already_done" and is_green(job.project, job.shift.plan, job.parent):
        claim = assessment.model_dump(include={"summary", "duplicate_of"})
        take_report(job, Report(status="already_done", **claim))
        raise EndRun(close_without_change(job))


def _is_worth_assessing(job: RunState) -> bool:
    setting, issue = job.project.settings.supervisor.assess, job.issue
    with job.project.reading() as db:
        if revisions.is_sent_back(db, issue.id):  # a person has said what to do
            return False
        has_failed = any(run.outcome is Outcome.FAILED for run in runs.of_issue(db, issue.id))
    if setting != "auto":
        return setting
    return has_failed or issue.type not in PLAIN_TYPES or not issue.text("description").strip()


def _is_wanted_again(job: RunState) -> bool:
    """Whether the issue was reopened, or a person wrote on it after a part of it landed.

    The code then looks done to an assessor, whose word would close the issue with no review.
    """
    issue = job.issue
    with job.project.reading() as db:
        history = runs.of_issue(db, issue.id)
        if any(run.outcome in CLOSING for run in history):
            return True
        if landed := [run for run in history if run.has_landed]:
            said = issue_snapshots.comments_since(db, landed[-1].id, issue)
            was_edited = issue_snapshots.changes_since(db, landed[-1].id, issue)
            return bool(was_edited) or any(comment.get("author") != ACTOR for comment in said)
    # Another clone's runs are not in this ledger, but their landings name the issue.
    named = commits(job.project.git, "--fixed-strings", f"--grep={ISSUE}{issue.id}", job.parent)
    return any(commit.issue_id == issue.id for commit in named)


def _earlier_assessment(job: RunState) -> Assessment | None:
    with job.project.reading() as db:
        answer = assessments.latest(db, job.issue.id, "assess", wording_of(job.issue))
    earlier = Assessment.model_validate_json(answer) if answer else None
    if earlier and earlier.verdict == "question":  # a person has since said to go on regardless
        return earlier.model_copy(update={"verdict": "proceed"})
    return earlier if earlier and earlier.verdict == "proceed" else None


def _new_assessment(job: RunState) -> Assessment | None:
    try:
        assessment = job.consult("assess", prompts.for_assessment(job), Assessment)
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
