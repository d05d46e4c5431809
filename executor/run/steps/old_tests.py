"""Have the parent's tests judge the new code, if the change touches them."""

from functools import partial

from executor import trees
from executor.configuration.settings import GateSettings
from executor.gates.paths import concerned_by
from executor.gates.runner import is_green
from executor.gates.slots import gate_slot
from executor.gates.verdict import LONGEST_NAME, Failure
from executor.landing.guard import Change
from executor.landing.guard.gate_kinds import testing_gates
from executor.landing.guard.languages import is_test_material
from executor.landing.old_tests import OldTests, old_tests_on_new_code
from executor.run.state import RunState
from storage.ledger.evidence import DoubtKind
from storage.terminal import one_line, some_of

CONTROL = "with the old tests"
PASS = "the old tests pass on the new code"
OUTPUT = "With the old tests: "
MOST_NAMED = 5


def run_old_tests(job: RunState, commit: str) -> None:
    """Record whether the old tests pass. `commit` is the change on its own, unstacked, parent."""
    plan, git, parent = job.shift.plan, job.project.git, job.parent
    if not plan.gates or not (old := _old_tests(job, job.change_to(job.draft))):
        return
    if not (gates := testing_gates(job.change_to(job.draft).old, plan.gates)):
        return
    failures = _failures(job, gates, old.commit, parent)
    if failures and parent != job.shift.target.tip() and not is_green(job.project, plan, parent):
        # The fault may lie with a change ahead in the merge queue, which has yet to pass its gates.
        parent = trees.parent_of(git, commit)
        old = _old_tests(job, Change(git, parent, commit)) or OldTests(commit, [])
        failures = _failures(job, gates, old.commit, parent) if old.paths else []
    _record(job, failures, old, parent)


def fails_more_old_tests(job: RunState, commit: str) -> bool:
    """Judge again if the parent has changed. Return whether a reviewer has more to see."""
    tests, git = job.changed_tests, job.project.git
    earlier, known = tests.judged_with, set(tests.details)
    if not earlier or not (differing := trees.changed_paths(git, earlier, job.parent)):
        return False
    run_old_tests(job, commit)
    failing = tests.doubts[DoubtKind.CHANGED_EXPECTATIONS]
    # Where the runner names no tests, a new one may fail behind the same words.
    if failing and (not known.issuperset(failing) or any(map(is_test_material, differing))):
        tests.is_approved = False
        return True
    return False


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
    failures = [job.gates.control(gates, commit, CONTROL)]
    if failures[0] and failures[0].gate:
        run = partial(job.gates.run_one, key=trees.code_key(project.git, commit), control=CONTROL)
        with gate_slot(project):
            for gate in gates[gates.index(failures[0].gate) + 1 :]:
                job.sandbox.worktree.undo_edits(commit)
                failures.append(run(gate) and run(gate, again=True))
    job.sandbox.worktree.reset(job.draft)  # the reviewer reads these files
    return [failure for failure in failures if failure]


def _record(job: RunState, failures: list[Failure], old: OldTests, parent: str) -> None:
    restored = some_of(old.paths, MOST_NAMED)
    details = [f"{_what(it)} on the new code with the parent's {restored}" for it in failures]
    job.doubt_tests(DoubtKind.CHANGED_EXPECTATIONS, details, shown=PASS)
    tests = job.changed_tests
    others = [it for it in tests.particulars if not it.startswith(OUTPUT)]
    tests.particulars = [*(OUTPUT + it.explanation for it in failures), *others]
    tests.judged_with = parent
    tests.passed_on = None if failures else (parent, old.commit)
    tests.tree = trees.code_key(job.project.git, old.commit) if failures else ""


def _what(failure: Failure) -> str:
    if not failure.gate:
        return "set-up failed"
    names = [f"`{one_line(name)[:LONGEST_NAME]}`" for name in failure.failed]
    return f"{some_of(names or [f'`{failure.gate.name}`'], MOST_NAMED)} {failure.result.words}"
