"""Have the agent do or repair the work, and take its report."""

from executor.agents.protocol import Phase
from executor.agents.report import Report
from executor.outcome import Cause, EndRun, Outcome, RunResult, failed, held
from executor.run.state import RepairNeeded, RunState
from executor.run.steps import prompts
from executor.run.steps.carry_over import carry_over, report_to_return_with
from executor.run.steps.gates import ask_about_refusals, rule_out_the_environment
from executor.run.steps.message import credit_agent
from executor.run.steps.proposals import take_proposals
from executor.run.steps.target_watch import watch_target
from storage.ledger import revisions, transitions
from storage.ledger.events import EventKind, RunStage
from storage.ledger.evidence import DoubtKind

UNCHECKED = "the run ended in a repair round, whose edits nothing has checked"
NO_CHANGE_NEEDED = "You asked for changes, and the agent finds that none is needed: {summary}"


def work(job: RunState) -> None:
    """Carry on from an earlier run's work, if there is any, or else start afresh."""
    carried = carry_over(job)
    if carried and (report := report_to_return_with(job, carried)):
        returning = f"the work of {carried.source.id} returns as it was"
        job.log_event(EventKind.STAGE, returning, stage=RunStage.WORK)
        job.report = report
        if report.summary:
            job.record_report()
        return
    if carried:
        job.report = job.report.continuing(carried.report)
    doing = "carries on from the saved work" if carried else "is at work"
    job.log_event(EventKind.AGENT, f"{job.run.agent} {doing}", phase=RunStage.WORK)
    conflicts = carried.conflicts if carried else ()
    prompt = prompts.for_work(job, carried=bool(carried), conflicts=conflicts)
    _ask(job, "work", prompt.whole, if_resumed=prompt.if_resumed)


def repair(job: RunState, setback: RepairNeeded) -> None:
    """Ask the agent to fix the problem or, with no rounds left, fail the run."""
    rule_out_the_environment(job, setback)
    if job.repairs_left == 0:
        ask_about_refusals(job, setback)
        raise EndRun(failed(setback.cause, setback.explanation))
    job.repairs_left -= 1
    with job.recording() as db:
        transitions.clear_evidence(db, job.run.id)
        transitions.record_evidence(db, job.run.id, DoubtKind.UNVERIFIED, [UNCHECKED])
    rounds = job.project.settings.repairs
    job.log_event(
        EventKind.REPAIR, f"Repair round {rounds - job.repairs_left} of {rounds} ({setback.cause})"
    )
    job.sandbox.worktree.reset(job.draft, head=job.parent)
    prompt = prompts.for_repair(job, setback.explanation)
    _ask(job, "repair", prompt.whole, if_resumed=prompt.if_resumed)
    job.record_evidence(DoubtKind.UNVERIFIED)  # the checks now start again


def take_report(job: RunState, report: Report) -> None:
    """Record the report, and end the run if it leaves nothing to land."""
    if _overrules_a_person(job, report):
        question = {
            "status": "question",
            "summary": NO_CHANGE_NEEDED.format(summary=report.summary),
        }
        report = report.model_copy(update=question)
    job.amend_report(report)
    if result := _result_without_landing(job.report):
        raise EndRun(result)


def _overrules_a_person(job: RunState, report: Report) -> bool:
    """Whether the report would close a revised issue unchanged, with no reviewer to agree.

    Not even a reviewer may do so if the work that was sent back has yet to land.
    """
    if report.status != "already_done":
        return False
    with job.project.reading() as db:
        revision = revisions.pending(db, job.issue.id)
    return revision is not None and not (revision.follows and job.is_reviewed)


def _ask(job: RunState, phase: Phase, prompt: str, *, if_resumed: str) -> None:
    job.sandbox.open_for_editing(job.parent)
    report = None
    try:
        with watch_target(job):
            report = job.worker.ask(phase, prompt, Report, if_resumed=if_resumed)
    except EndRun:
        if isinstance(job.worker.answer_before_fault, Report):
            job.amend_report(job.worker.answer_before_fault)
        raise
    finally:
        take_proposals(job, report)
    credit_agent(job)
    if report:
        take_report(job, report)


def _result_without_landing(report: Report) -> RunResult | None:
    if report.status == "decomposed":
        return RunResult(Outcome.DECOMPOSED, detail=report.summary)
    if report.status == "blocked" and report.names("blocker"):
        return RunResult(Outcome.BLOCKED, detail=report.summary)
    if report.status in ("blocked", "question"):
        return held(Cause.QUESTION, report.summary)
    return None
