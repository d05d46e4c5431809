"""End a run whose agent changed nothing."""

from executor.backlog import BASELINE_FAILURE
from executor.outcome import Cause, Outcome, RunResult, failed
from executor.run.state import RunState
from executor.run.steps.gates import run_gates
from executor.run.steps.review import review
from storage.ledger import transitions
from storage.ledger.events import EventKind


def end_without_change(job: RunState) -> RunResult:
    """Accept or fail a run that made no commit, according to its report."""
    report = job.report
    job.draft = job.parent
    if job.worker.was_trivial:
        job.log_event(
            EventKind.SUSPICIOUS, "Suspicious: a quick finish, with few words and no change."
        )
    if report.status == "already_done":
        run_gates(job, job.parent)
        review(job)
        return close_without_change(job)
    if report.status == "partial" and report.names("subtask"):
        return RunResult(Outcome.PARTIAL, detail=report.summary)
    is_baseline_fix = BASELINE_FAILURE in job.issue.labels and job.shift.plan.gates
    if is_baseline_fix and not job.gates.check(job.parent):  # it was filed for a flake
        return close_without_change(job)
    said = f" It said: {report.summary}" if report.summary else ""
    return failed(Cause.NO_CHANGE, f"The agent finished, but changed nothing that can land.{said}")


def close_without_change(job: RunState) -> RunResult:
    job.check_claim()
    with job.recording() as db:
        transitions.record_gates(db, job.run.id, passed=True if job.shift.plan.gates else None)
    return RunResult(Outcome.ALREADY_DONE, detail=job.report.summary)
