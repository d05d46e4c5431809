"""The gates judge the exact commit that is to land."""

from executor import trees
from executor.gates.runner import is_green
from executor.gates.verdict import WENT_RED
from executor.outcome import Cause, Ending, Halt, Outcome, failed, interrupted
from executor.steps.job import Job, Setback
from executor.steps.review import review


def pass_gates(job: Job, commit: str) -> None:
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
        raise Setback(Cause.GATE, failure.explanation, failure)


def end_without_change(job: Job) -> Ending:
    report = job.report
    if job.worker.last_call_was_slight:
        job.note("suspicious", "Suspicious: a quick finish, with few words and no change.")
    if report.status == "already_done":
        pass_gates(job, job.parent)
        review(job, job.parent)
        return close_without_change(job)
    if report.status == "partial" and report.names("subtask"):
        return Ending(Outcome.PARTIAL, detail=report.summary)
    said = f" It said: {report.summary}" if report.summary else ""
    return failed(Cause.NO_CHANGE, f"The agent finished, but changed nothing that can land.{said}")


def close_without_change(job: Job) -> Ending:
    job.check_claim()
    job.record(gates_passed=True if job.shift.plan.gates else None)
    return Ending(Outcome.ALREADY_DONE, detail=job.report.summary)


def rule_out_the_environment(job: Job, setback: Setback) -> None:
    """Before repairs are paid for, or the run is charged, see that the gate still works."""
    failure = setback.failure
    first_or_last = job.repairs_left in (job.project.settings.repairs, 0)
    if not (failure and first_or_last and is_green(job.project, job.shift.plan, job.parent)):
        return
    again = job.gates.prepare(job.parent)
    if failure.gate and not again:
        key = trees.code_key(job.project.git, job.parent)
        again = job.gates.run_one(failure.gate, key, remark="without the change")
    if again:
        job.record(gates_passed=None)
        raise Halt(interrupted(Cause.ENVIRONMENT, WENT_RED.format(explanation=again.explanation)))
