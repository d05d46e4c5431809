"""Have the supervisor compare work that has passed the gates with what the issue asks."""

import hashlib

from executor.landing.commits import message_of
from executor.landing.fingerprint import fingerprint, is_replay_of
from executor.outcome import Cause, EndRun, Outcome, held
from executor.run.state import RepairNeeded, RunState
from executor.run.steps import prompts
from executor.run.steps.commit import leave_issue_open
from executor.run.steps.doubts import INCOMPLETE, NOT_APPROVED
from executor.supervisor.assessment import wording_of
from executor.supervisor.review import Review
from storage.ledger import reviews, revisions, runs
from storage.ledger.events import EventKind
from storage.ledger.evidence import DoubtKind
from storage.ledger.reviews import Subject
from storage.model import title_key


def review(job: RunState) -> None:
    """Review the draft, if its change was not found sound before. Raise unless it may land."""
    if not job.is_reviewed:
        return
    subject = _subject(job)
    earlier = _earlier_review(job, subject)
    found = earlier or _new_review(job)
    job.record_opinion("review", found, about=str(subject))
    how = "The same change was reviewed before" if earlier else "Reviewed"
    message = f"{how}: {found.verdict}. {found.summary}"
    job.log_event(EventKind.REVIEW, message, verdict=found.verdict, reused=bool(earlier))
    job.changed_tests.is_approved = found.verdict == "approve"
    if found.verdict == "revise" or (found.verdict == "incomplete" and not job.has_change):
        raise RepairNeeded(Cause.REJECTED, f"A reviewer sent it back: {found.summary}")
    doubts = [] if found.verdict == "approve" else [INCOMPLETE]
    job.record_evidence(DoubtKind.UNREVIEWED, doubts, shown="the supervisor approved it")
    if found.verdict == "incomplete":
        _keep_open(job, found)


def _subject(job: RunState) -> Subject:
    """Identify the draft, and what it is judged against: all that people asked, and its claim.

    Doubts about the old tests count too, since only an approval that saw them can let them in.
    """
    with job.project.reading() as db:
        history = runs.of_issue(db, job.issue.id)
    requests = [request for run in history for request in revisions.requests_on(run)]
    task = ascii(
        [wording_of(job.issue), requests, job.intended_outcome, *job.changed_tests.identity]
    )
    change = fingerprint(job.project.git, job.parent, job.draft)
    return Subject(change, hashlib.sha256(task.encode()).hexdigest()[:16], job.draft)


def _earlier_review(job: RunState, subject: Subject) -> Review | None:
    """Return the review that still stands, if any.

    A `revise` does not: the agent may have answered it in words. Nor does a review of no change,
    which was about the code as it then was.
    """
    with job.project.reading() as db:
        earlier = reviews.latest(db, job.issue.id, subject.change)
    if not (earlier and job.has_change):
        return None
    if earlier.verdict == "revise" or earlier.subject.task != subject.task:
        return None
    # The fingerprint cannot tell apart two places between the same lines. The commit can, if here.
    git, reviewed = job.project.git, earlier.subject.commit
    if git.resolve(reviewed) and not is_replay_of(git, job.draft, reviewed):
        return None
    return Review.model_validate_json(earlier.answer)


def _new_review(job: RunState) -> Review:
    job.record_evidence(DoubtKind.UNREVIEWED, [NOT_APPROVED])  # an earlier approval has lapsed
    git = job.project.git
    flags = ("--no-color", "--no-ext-diff", "--no-textconv", "--stat", "--patch")
    diff = git("diff", *flags, job.parent, job.draft)
    message = message_of(git, job.draft) if job.has_change else ""
    prompt = prompts.for_review(job, diff, message=message, findings=list(job.findings))
    try:
        return job.consult("review", prompt, Review)
    except EndRun as end:
        if end.ending.outcome is Outcome.INTERRUPTED:
            raise
        why = f"The review failed, so the work is not approved. {end.ending.detail}"
        raise EndRun(held(Cause.REVIEW, why)) from end


def _keep_open(job: RunState, found: Review) -> None:
    """Make the report partial, with what remains as subtasks, even if reported as related."""
    parts = [part.as_subtask() for part in found.remaining]
    titles = {title_key(part.title) for part in parts}
    others = [it for it in job.report.discovered if title_key(it.title) not in titles]
    job.report = job.report.model_copy(update={"discovered": others})
    job.report = job.report.found_incomplete(found.summary, parts)
    job.record_report()
    leave_issue_open(job)
