"""Get the gates' lists of tests for a commit: from the store, or else by running the gates."""

from dataclasses import replace

from executor.configuration.settings import GateSettings
from executor.gates.results.model import Results, Status
from executor.gates.results.store import Listed
from executor.landing.guard.gate_kinds import testing_gates
from executor.run.state import RunState

CONTROL = "for its list of tests"


def on_record(job: RunState, commit: str) -> Results | None:
    """Return the tests of all the gates, or None if the list of one is not on record."""
    lists = [job.gates.listed(gate, commit) for gate in job.shift.plan.gates]
    return _joined(lists) if all(lists) else None


def on_record_for_both(job: RunState, old: str, new: str) -> tuple[Results, Results]:
    """Return the tests of those gates that have a list for each commit, and passed on the new."""
    lists = [[job.gates.listed(gate, it) for it in (old, new)] for gate in job.shift.plan.gates]
    pairs = [(before, after) for before, after in lists if before and after and after.is_green]
    return _joined([it[0] for it in pairs]), _joined([it[1] for it in pairs])


def on_record_or_listed(job: RunState, commit: str) -> Results:
    """A list is missing if it has expired, or if its gate comes after one that fails there."""
    if (results := on_record(job, commit)) is not None:
        return results
    gates = [it for it in _testing_gates(job) if not job.gates.listed(it, commit)]
    return _listed_by_running(job, gates, commit)


def listed_afresh(job: RunState, commit: str) -> Results:
    return _listed_by_running(job, _testing_gates(job), commit)


def _testing_gates(job: RunState) -> list[GateSettings]:
    return testing_gates(job.change_to(job.draft).old, job.shift.plan.gates)


def _listed_by_running(job: RunState, gates: list[GateSettings], commit: str) -> Results:
    left = gates
    while left:
        failure = job.gates.control(left, commit, CONTROL)
        left = left[left.index(failure.gate) + 1 :] if failure and failure.gate else []
    if gates:
        job.sandbox.worktree.reset(job.draft)  # the reviewer reads these files
    return _joined([job.gates.listed(gate, commit) for gate in job.shift.plan.gates])


def _joined(lists: list[Listed | None]) -> Results:
    each = (it.results if it.is_green else _as_fixed(it.results) for it in lists if it)
    return sum(each, Results())


def _as_fixed(red: Results) -> Results:
    """Count a red gate's failures as due to pass, or skipping them would pass for a fix.

    A failure with no file or no name stands for a module that could not be loaded.
    """
    failed = {it for it in red.having(Status.FAILED) if it.file and it.name}
    fixed = [test._replace(status=Status.PASSED) for test in failed]
    return replace(red, tests=[*(it for it in red.tests if it not in failed), *fixed])
