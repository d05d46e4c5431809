"""Have the agent do or repair the work, and take its report."""

from itertools import takewhile

from executor import trees
from executor.agents.issue_context import issue_context
from executor.agents.protocol import Phase
from executor.agents.report import Report
from executor.outcome import Cause, EndRun, ManualAction, Outcome, RunResult, failed, held
from executor.run.state import RepairNeeded, RunState
from executor.run.steps import prompts
from executor.run.steps.gates import rule_out_the_environment
from executor.run.steps.proposals import take_proposals
from executor.run.steps.target_watch import watch_target
from storage.ledger import runs
from storage.ledger.events import EventKind, RunStage
from storage.ledger.runs import Run


def work(job: RunState) -> None:
    """Carry on from an interrupted or answered run, if there is one, or else start afresh."""
    before = _unfinished_runs(job)
    saved = next((run.saved_ref for run in before if run.saved_ref), None)
    carried = saved is not None and _restore(job, saved)
    if carried or not saved:  # else its session would refer to changes that are not there
        sessions = (run.session_id for run in before if run.agent == job.run.agent)
        job.worker.session = next(filter(None, sessions), None)
    doing = "carries on from the saved work" if carried else "is at work"
    job.log_event(EventKind.AGENT, f"{job.run.agent} {doing}", phase=RunStage.WORK)
    prompt = _work_prompt(job, prompts.CARRIED_OVER if carried else "")
    _ask(job, "work", prompt, if_resumed=f"{prompts.MOVED}\n\n{prompt}")


def repair(job: RunState, setback: RepairNeeded) -> None:
    """Ask the agent to fix the problem or, with no rounds left, fail the run."""
    rule_out_the_environment(job, setback)
    if job.repairs_left == 0:
        raise EndRun(failed(setback.cause, setback.explanation))
    job.repairs_left -= 1
    rounds = job.project.settings.repairs
    job.log_event(
        EventKind.REPAIR, f"Repair round {rounds - job.repairs_left} of {rounds} ({setback.cause})"
    )
    job.sandbox.worktree.reset(job.draft, head=job.parent)
    request = prompts.repair_prompt(setback.explanation)
    _ask(job, "repair", _work_prompt(job, request), if_resumed=request)


def take_report(job: RunState, report: Report) -> None:
    """Record the report, and end the run if it leaves nothing to land."""
    job.amend_report(report)
    if result := _result_without_landing(job.report):
        raise EndRun(result)


def _work_prompt(job: RunState, *asides: str) -> str:
    with job.project.reading() as db:
        context = issue_context(db, job.issue)
    return prompts.work_prompt(context, job.shift.plan, job.advice, *asides)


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


def _restore(job: RunState, saved_ref: str) -> bool:
    """Put the saved work into the files, if it still applies."""
    git = job.project.git
    saved = git.resolve(saved_ref)
    if saved is None or (merge := trees.replay(git, saved, job.parent)).conflicts:
        return False
    job.draft = trees.scratch_commit(git, merge.tree, job.parent)
    job.sandbox.worktree.reset(job.draft, head=job.parent)
    return True


def _unfinished_runs(job: RunState) -> list[Run]:
    """Return the interrupted and held runs just before this one, latest first."""
    with job.project.reading() as db:
        history = runs.of_issue(db, job.issue.id)
    earlier = [run for run in reversed(history) if run.ended_at and not _came_to_nothing(run)]
    return list(takewhile(lambda run: run.outcome in (Outcome.INTERRUPTED, Outcome.HELD), earlier))


def _came_to_nothing(run: Run) -> bool:
    """Whether it is a manual run that neither landed nor saved a person's own work."""
    released = run.errand == ManualAction.SUBMIT and run.cause == Cause.STOPPED
    return run.is_manual and not (run.commit_id or released)
