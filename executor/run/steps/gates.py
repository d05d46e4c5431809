"""Run the gates on the exact commit that is to land."""

from collections.abc import Callable

from executor.gates.runner import is_green
from executor.gates.verdict import WENT_RED
from executor.outcome import Cause, EndRun, held, interrupted
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.doubts import record_gate_doubts
from executor.sandbox.strict.refusals import names_of
from storage.ledger import transitions

BROKEN_MEANWHILE = "The target moved to a commit that fails without this change.\n{explanation}"
REFUSED = """\
May the sandbox have {names}? Strict confinement refused that, and the change fails its gates. \
`vc show {run}` has the line for vc.toml that would allow it."""


def run_gates(job: RunState, commit: str) -> None:
    """Record whether the commit passes the gates, and raise `RepairNeeded` if it does not."""
    plan = job.shift.plan
    if not plan.gates:
        return
    failure = None
    if not is_green(job.project, plan, commit):
        # Gates with `paths` may be skipped only if the parent passed them.
        since = job.parent if is_green(job.project, plan, job.parent) else None
        failure = job.gates.check(commit, since=since)
    with job.recording() as db:
        transitions.record_gates(db, job.run.id, passed=failure is None)
    if failure:
        raise RepairNeeded(Cause.GATE, failure.explanation, failure)


def run_gates_on_draft(job: RunState, is_outdated: Callable[[], bool]) -> None:
    """Run the gates on the draft, but stop early if its place in the merge queue is outdated."""
    with job.gates.cut_short_when(is_outdated):
        run_gates(job, job.draft)
    record_gate_doubts(job)


def ask_about_refusals(job: RunState, setback: RepairNeeded) -> None:
    """Park the issue, at no attempt, if its gate lacked something that confinement refused.

    An agent can provoke a refusal, and gains nothing: its repairs are spent, nothing lands, and
    other issues go on.
    """
    failure = setback.failure
    if failure and (refused := failure.refused - job.sandbox.refusals.harmless):
        # This may be posted on a forge, so the user's settings stay in the run's warning.
        words = REFUSED.format(names=names_of(refused), run=job.run.id)
        raise EndRun(held(Cause.QUESTION, f"{words}\n{failure.explanation}"))


def rule_out_the_environment(job: RunState, setback: RepairNeeded) -> None:
    """Interrupt the run if the failed gate also fails without the change.

    This is checked before the first repair is paid for, and before the failure is counted.
    """
    project, plan, failure = job.project, job.shift.plan, setback.failure
    if not failure or job.repairs_left not in (project.settings.repairs, 0):
        return
    if is_green(project, plan, job.parent):
        cause, template = Cause.ENVIRONMENT, WENT_RED
    elif (start := job.sandbox.made_from) and is_green(project, plan, start):
        cause, template = Cause.SUPERSEDED, BROKEN_MEANWHILE
    else:
        return  # it began on a red target, in order to fix it
    if again := job.gates.check_as_far_as(failure.gate, job.parent, "without the change"):
        with job.recording() as db:
            transitions.record_gates(db, job.run.id, passed=None)
        raise EndRun(interrupted(cause, template.format(explanation=again.explanation)))
    if job.repairs_left:  # so that the agent can see the failure, with what set-up makes for it
        job.gates.prepare(job.draft)
