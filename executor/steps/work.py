"""The agent works, or repairs its work, and reports."""

from executor import trees
from executor.agents.briefing import briefing
from executor.agents.protocol import Phase
from executor.agents.report import Report
from executor.outcome import Cause, Ending, Halt, Outcome, failed, held
from executor.steps import prompts
from executor.steps.job import Job, Setback
from executor.steps.verify import rule_out_the_environment
from storage.ledger import runs
from storage.ledger.runs import Run


def work(job: Job) -> None:
    carried = _carry_over(job)
    job.note(
        "agent", f"{job.run.agent} {'carries on from the saved work' if carried else 'is at work'}"
    )
    _ask(job, "work", _work_prompt(job, prompts.CARRIED_OVER if carried else ""))


def repair(job: Job, setback: Setback) -> None:
    """Hand the setback to the agent or, with no rounds left, fail the run."""
    rule_out_the_environment(job, setback)
    if job.repairs_left == 0:
        raise Halt(failed(setback.cause, setback.explanation))
    job.repairs_left -= 1
    rounds = job.project.settings.repairs
    job.note("repair", f"Repair round {rounds - job.repairs_left} of {rounds} ({setback.cause})")
    job.sandbox.worktree.reset(job.draft, head=job.parent)
    request = prompts.repair_prompt(setback.explanation)
    _ask(job, "repair", request if job.worker.session else _work_prompt(job, request))


def take_report(job: Job, report: Report) -> None:
    """Record the report, and end the run if it leaves nothing to land."""
    job.amend_report(report)
    if ending := _ending_without_landing(job.report):
        raise Halt(ending)


def _work_prompt(job: Job, *asides: str) -> str:
    with job.project.reading() as db:
        return prompts.work_prompt(briefing(db, job.issue), job.shift.plan, job.advice, *asides)


def _ask(job: Job, phase: Phase, prompt: str) -> None:
    job.sandbox.open_for_editing(job.parent)
    try:
        report = job.worker.ask(phase, prompt, Report)
    except Halt:
        if isinstance(job.worker.answer_before_fault, Report):
            job.amend_report(job.worker.answer_before_fault)
        raise
    finally:
        job.record(session_id=job.worker.session)
    if report:
        take_report(job, report)


def _ending_without_landing(report: Report) -> Ending | None:
    if report.status == "decomposed":
        return Ending(Outcome.DECOMPOSED, detail=report.summary)
    if report.status == "blocked" and report.names("blocker"):
        return Ending(Outcome.BLOCKED, detail=report.summary)
    if report.status in ("blocked", "question"):
        return held(Cause.QUESTION, report.summary)
    return None


def _carry_over(job: Job) -> bool:
    """Start from the saved work of an interrupted or answered run, if that still applies."""
    git, before = job.project.git, _predecessor(job)
    saved = git.resolve(before.saved_ref) if before and before.saved_ref else None
    if saved is None or (merge := trees.replay(git, saved, job.parent)).conflicts:
        return False
    job.draft = trees.scratch_commit(git, merge.tree, job.parent)
    job.sandbox.worktree.reset(job.draft, head=job.parent)
    return True


def _predecessor(job: Job) -> Run | None:
    """A run that was cut short before it saved anything does not break the chain."""
    with job.project.reading() as db:
        earlier = [run for run in runs.of_issue(db, job.issue.id) if run.ended_at]
    for run in reversed(earlier):
        if run.outcome not in (Outcome.INTERRUPTED, Outcome.HELD):
            return None
        if run.saved_ref:
            return run
    return None
