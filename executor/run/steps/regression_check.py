"""Check that the tests that come with a bug fix fail without the fix."""

from executor import trees
from executor.gates.runner import is_green
from executor.gates.slots import gate_slot
from executor.gates.verdict import Result
from executor.landing.guard import Change
from executor.landing.guard.languages import is_test_material
from executor.landing.guard.mixing import with_files
from executor.outcome import Cause
from executor.run.state import RepairNeeded, RunState
from storage.ledger import transitions

UNPROVEN = """\
The fix of a bug must come with a test that fails without it, and {lack}. Add such a test, in a \
test file apart from the fix."""


def check_regression_test(job: RunState, commit: str) -> None:
    """Record whether the fix is proven, and send it back if a required proof is missing.

    `commit` is the change on its own parent, not stacked on others that have yet to land.
    """
    if job.issue.type != "bug" or not job.shift.plan.gates:
        return
    parent = job.project.git("rev-parse", f"{commit}^")
    change = Change(job.project.git, parent, commit)
    required = job.project.settings.guard.require_proof
    has_tests = any(map(is_test_material, change.written))
    is_examined = has_tests or required
    # Where the gates fail already, as on a red baseline, their failing again shows nothing.
    parent_passes = is_examined and _passes_gates(job, parent)
    can_be_proven = parent_passes and has_tests
    proven = _tests_fail_without_the_fix(job, change, parent) if can_be_proven else None
    with job.recording() as db:
        transitions.record_proof(db, job.run.id, proven=proven)
    if is_examined:
        job.sandbox.worktree.reset(job.draft)  # the reviewer reads these files
    if required and parent_passes and not proven:
        lack = "this one's tests do not" if has_tests else "this one has no test"
        raise RepairNeeded(Cause.REJECTED, UNPROVEN.format(lack=lack))


def _passes_gates(job: RunState, parent: str) -> bool:
    return is_green(job.project, job.shift.plan, parent) or not job.gates.check(parent)


def _tests_fail_without_the_fix(job: RunState, change: Change, parent: str) -> bool:
    if all(map(is_test_material, change.paths)):
        return False
    tests = {path: change.written.get(path) for path in filter(is_test_material, change.paths)}
    unfixed = with_files(job.project.git, parent, tests)
    key = trees.code_key(job.project.git, unfixed)
    if job.gates.prepare(unfixed):
        return False
    with gate_slot(job.project):
        for gate in job.shift.plan.gates:
            job.sandbox.worktree.undo_edits(unfixed)  # what an earlier gate built stays
            if failure := job.gates.run_one(gate, key, control="without the fix"):
                return failure.result is Result.FAILED
    return False
