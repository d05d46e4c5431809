"""Have the parent's tests judge the new code, if the change touches them."""

from dataclasses import replace

from executor import trees
from executor.configuration.settings import GateSettings
from executor.gates.paths import concerned_by
from executor.gates.runner import GateRunner, is_green
from executor.gates.slots import gate_slot
from executor.gates.verdict import Failure
from executor.landing.guard import Change
from executor.landing.guard.gate_kinds import testing_gates
from executor.landing.old_tests import OldTests, old_tests_on_new_code
from executor.run.state import RunState
from storage.ledger.evidence import DoubtKind
from storage.terminal import some_of

CONTROL = "with the old tests"
PASS = "the old tests pass on the new code"
MOST_NAMED = 5


def run_old_tests(job: RunState, commit: str) -> None:
    """Record whether the old tests pass. `commit` is the change on its own, unstacked, parent."""
    if not job.shift.plan.gates or not (old := _old_tests(job, job.change_to(job.draft))):
        return
    if not (gates := testing_gates(job.change_to(job.draft).old, job.shift.plan.gates)):
        return
    failures = _failures(job, gates, old.commit, job.parent)
    parent = trees.parent_of(job.project.git, commit)
    if failures and parent != job.parent and not is_green(job.project, job.shift.plan, job.parent):
        # The fault may lie with a change ahead in the merge queue, which has yet to pass its gates.
        alone = _old_tests(job, Change(job.project.git, parent, commit))
        failures = _failures(job, gates, alone.commit, parent) if alone else []
    details = [_detail(failure, old) for failure in failures]
    job.doubt_tests(DoubtKind.CHANGED_EXPECTATIONS, details, shown=PASS)
    job.changed_tests.particulars += [f"With the old tests: {it.explanation}" for it in failures]
    if failures:
        job.changed_tests.tree = trees.code_key(job.project.git, old.commit)
    else:
        job.changed_tests.passed_on = job.parent, old.commit


def _old_tests(job: RunState, change: Change) -> OldTests | None:
    return old_tests_on_new_code(change, job.shift.plan.gates, job.project.settings.guard.allow)


def _failures(job: RunState, gates: list[GateSettings], commit: str, parent: str) -> list[Failure]:
    """Run the gates as a control. Go on past a failure, so that no approval covers one unseen."""
    project, plan = job.project, job.shift.plan
    if is_green(project, plan, commit):  # the change is to tests alone
        return []
    since = parent if is_green(project, plan, parent) else None
    if not (gates := concerned_by(project.git, gates, since, commit)):
        return []
    runner = GateRunner(replace(plan, gates=gates), job.sandbox, job.run)
    failures = [runner.check_as_far_as(gates[-1], commit, CONTROL)]
    if failures[0] and failures[0].gate:
        key = trees.code_key(project.git, commit)
        with gate_slot(project):
            for gate in gates[gates.index(failures[0].gate) + 1 :]:
                job.sandbox.worktree.undo_edits(commit)
                failure = runner.run_one(gate, key, control=CONTROL)
                failures.append(failure and runner.run_one(gate, key, control=CONTROL, again=True))
    job.sandbox.worktree.reset(job.draft)  # the reviewer reads these files
    return [failure for failure in failures if failure]


def _detail(failure: Failure, old: OldTests) -> str:
    how = f"{failure.gate.name} {failure.result.words}" if failure.gate else "set-up failed"
    return f"with the old {some_of(old.paths, MOST_NAMED)} on the new code, {how}"
