"""The gates judge the exact commit that is to land."""

from executor.backlog import BASELINE_FAILURE
from executor.gates.runner import is_green
from executor.gates.verdict import WENT_RED
from executor.outcome import Cause, EndRun, Outcome, RunResult, failed, interrupted
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.review import review
from storage.ledger.events import EventKind

BROKEN_MEANWHILE = "The target moved to a commit that fails without this change.\n{explanation}"


def run_gates(job: RunState, commit: str) -> None:
    plan = job.shift.plan
    if not plan.gates:
        return
    failure = None
    if not is_green(job.project, plan, commit):
        # Gates with `paths` may be skipped only on the strength of a parent that passed them.
        since = job.parent if is_green(job.project, plan, job.parent) else None
        failure = job.gates.check(commit, since=since)
    job.record(gates_passed=failure is None)
    if failure:
        raise RepairNeeded(Cause.GATE, failure.explanation, failure)


def end_without_change(job: RunState) -> RunResult:
    report, job.draft = job.report, job.parent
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
    job.record(gates_passed=True if job.shift.plan.gates else None)
    return RunResult(Outcome.ALREADY_DONE, detail=job.report.summary)


def rule_out_the_environment(job: RunState, setback: RepairNeeded) -> None:
    """Before repairs are paid for, or the run is charged, see that the gate still works."""
    project, plan, failure = job.project, job.shift.plan, setback.failure
    if not failure or job.repairs_left not in (project.settings.repairs, 0):
        return
    if is_green(project, plan, job.parent):
        cause, words = Cause.ENVIRONMENT, WENT_RED
    elif (start := job.sandbox.made_from) and is_green(project, plan, start):
        cause, words = Cause.SUPERSEDED, BROKEN_MEANWHILE
    else:
        return  # it began on a red target, in order to mend it
    if again := job.gates.check_as_far_as(failure.gate, job.parent, "without the change"):
        job.record(gates_passed=None)
        raise EndRun(interrupted(cause, words.format(explanation=again.explanation)))
    if job.repairs_left:  # so that the agent can see the failure, with what set-up makes for it
        job.gates.prepare(job.draft)
