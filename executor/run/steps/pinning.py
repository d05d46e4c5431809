"""Take parts of a change out again, and see whether a gate notices.

This runs once the change has landed or is held, so nothing in the merge queue waits for it.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto

from executor import trees
from executor.configuration.settings import GateSettings
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.paths import concerned_by
from executor.gates.results.model import Status
from executor.gates.runner import Outdated, is_green
from executor.gates.slots import spare_gate_slot
from executor.gates.verdict import Result
from executor.landing.guard.gate_kinds import testing_gates
from executor.landing.pinning.experiments import SplitChange
from executor.landing.pinning.parts import Part
from executor.landing.pinning.scope import code_paths, may_run_code
from executor.landing.suite import has_tests
from executor.outcome import EndRun, Outcome, RunResult
from executor.run.state import RunState
from executor.run.steps.target_watch import watch_target
from storage.ledger import verdicts
from storage.ledger.evidence import DoubtKind
from storage.terminal import counted, some_of

UNFINISHED = "not known: taking out parts of the change has not finished"
UNPINNED = "the gates pass without the change to {part}"
TOO_LARGE = "too large to take apart: {paths}"
MOST_NAMED = 3
# Without a part the tests may loop for ever, and a gate's own timeout may be an hour.
LEAST_SECONDS, SLOWDOWN = 30, 5


class Effect(Enum):
    """What taking a part out does."""

    UNNOTICED = auto()
    NOTICED = auto()
    UNCLEAR = auto()  # no test got as far as failing, as after a build error


def expect_pinning(job: RunState) -> None:
    """Doubt the change until it has been checked, so that no stop or crash leaves it sure."""
    if _test_gates(job):
        job.record_evidence(DoubtKind.UNPINNED, [UNFINISHED])


def check_pinning(job: RunState, result: RunResult) -> None:
    """Record whether the change is pinned. Nothing that happens here alters the run's result."""
    if result.outcome is Outcome.INTERRUPTED:
        return  # it may have landed all the same, and then keeps its doubt
    try:
        is_delivered = result.outcome in (Outcome.LANDED, Outcome.PARTIAL, Outcome.HELD)
        gates = _test_gates(job) if is_delivered and job.has_change else []
        if gates and is_green(job.project, job.shift.plan, job.draft):
            job.record_evidence(DoubtKind.UNPINNED, [UNFINISHED])
            job.sandbox.worktree.save()  # what is checked out from here on is not the agent's work
            job.sandbox.open_for_editing(None)
            with watch_target(job):
                _take_apart(job, gates)
            job.sandbox.worktree.reset(job.draft)  # the judge of discoveries reads these files
        elif any(doubt.detail == UNFINISHED for doubt in job.doubts()):
            job.record_evidence(DoubtKind.UNPINNED)
    except (EndRun, ExecutorError, *ENVIRONMENT_FAULTS) as fault:
        job.warn(f"Whether the change is pinned was not checked to the end. {fault}")


def _test_gates(job: RunState) -> list[GateSettings]:
    """Return the gates to run, or none if there are no tests, no change to code or no budget."""
    gates = job.shift.plan.gates
    if not (job.project.settings.guard.pinning_runs and any(map(may_run_code, gates))):
        return []
    change = job.change_to(job.draft)
    if not code_paths(change) or not (gates := testing_gates(change.new, gates)):
        return []
    lists = (job.gates.listed(gate, job.draft) for gate in gates)
    is_tested = has_tests(change.new, gates) or any(it and it.results.tests for it in lists)
    return gates if is_tested else []


def _take_apart(job: RunState, gates: list[GateSettings]) -> None:
    change, budget = SplitChange(job.change_to(job.draft)), job.project.settings.guard.pinning_runs
    effects: Counter[Effect] = Counter()
    for part, effect in _try_parts(job, gates, change, budget):
        if effect is Effect.UNNOTICED:
            job.record_evidence(DoubtKind.UNPINNED, [UNPINNED.format(part=part)])
            return
        effects[effect] += 1
    job.record_evidence(DoubtKind.UNPINNED, shown=_shown(change, effects))


def _try_parts(
    job: RunState, gates: list[GateSettings], change: SplitChange, budget: int
) -> Iterable[tuple[Part, Effect]]:
    if not change.parts:
        return
    # The regression check may have run this already. With no tests in the change, it is the parent.
    only_tests = change.without_any()
    known = _effect_on_record(job, gates, only_tests) if only_tests else None
    if known is Effect.UNNOTICED or (known is Effect.NOTICED and len(change.parts) == 1):
        yield change.whole, known
        return
    for part in change.parts[:budget]:
        yield part, _effect(job, gates, change.without(part), part)


def _effect(job: RunState, gates: list[GateSettings], commit: str, part: Part) -> Effect:
    if known := _effect_on_record(job, gates, commit):
        return known
    gates = concerned_by(job.project.git, gates, job.draft, commit)
    while True:
        if job.gates.prepare(commit):
            return Effect.UNCLEAR
        with (
            suppress(Outdated),
            spare_gate_slot(job.project) as is_wanted,
            job.gates.cut_short_when(is_wanted),
        ):
            return _run(job, gates, commit, f"without {part}")


def _run(job: RunState, gates: list[GateSettings], commit: str, control: str) -> Effect:
    key = trees.code_key(job.project.git, commit)
    with job.project.reading() as db:
        took = {it.gate: it.seconds for it in verdicts.results_of(db, job.run.id) if not it.control}
    for gate in gates:
        job.sandbox.worktree.undo_edits(commit)  # what an earlier gate built stays
        patience = max(LEAST_SECONDS, SLOWDOWN * took.get(gate.name, gate.timeout))
        hurried = gate.model_copy(update={"timeout": min(gate.timeout, patience)})
        if failure := job.gates.run_one(hurried, key, control=control):
            is_verdict = failure.result is Result.FAILED
            return _effect_of_failure(job, gate, commit) if is_verdict else Effect.UNCLEAR
    return Effect.UNNOTICED


def _effect_on_record(job: RunState, gates: list[GateSettings], commit: str) -> Effect | None:
    """Return what earlier runs on this code showed, such as the regression check's."""
    if is_green(job.project, job.shift.plan, commit):
        return Effect.UNNOTICED
    for gate in gates:
        if not (listed := job.gates.listed(gate, commit)):
            return None
        if not listed.is_green:
            return _effect_of_failure(job, gate, commit)
    return Effect.UNNOTICED


def _effect_of_failure(job: RunState, gate: GateSettings, commit: str) -> Effect:
    """Look for a test that failed, if any gate lists its tests. Otherwise the gate is the test."""
    listed = job.gates.listed(gate, commit)
    if listed and any(test.name for test in listed.results.having(Status.FAILED)):
        return Effect.NOTICED
    usual = job.gates.listed(gate, job.draft)
    return Effect.UNCLEAR if usual and usual.results.tests else Effect.NOTICED


def _shown(change: SplitChange, effects: Counter[Effect]) -> str:
    noticed, unclear = effects[Effect.NOTICED], effects[Effect.UNCLEAR]
    if noticed and unclear:
        found = f"the tests fail without {noticed}, and do not build or finish without {unclear}"
    elif unclear:
        found = "the tests then do not build or finish, which shows nothing"
    else:
        found = f"the tests fail without {'each' if noticed > 1 else 'it'}"
    parts = counted(len(change.parts), "part")
    said = [f"took out {effects.total()} of {parts} of the change: {found}"] if effects else []
    if change.too_large:
        said.append(TOO_LARGE.format(paths=some_of(change.too_large, MOST_NAMED)))
    return "; ".join(said)
