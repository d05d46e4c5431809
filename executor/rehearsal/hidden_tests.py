"""Run a past commit's own tests: on the commit, on its parent, and on what an agent made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from executor.configuration.settings import GateSettings
from executor.gates.plan import GatePlan
from executor.gates.results.model import Results, Status
from executor.gates.runner import GateRunner
from executor.landing.guard.change import Change, Snapshot
from executor.landing.guard.gate_kinds import testing_gates
from executor.landing.guard.languages import is_test_material
from executor.landing.guard.mixing import with_files
from executor.landing.old_tests.material import material_among
from executor.outcome import Cause, EndRun
from executor.project import Project
from executor.rehearsal.history import PastCommit
from executor.sandbox.lifecycle import open_sandbox
from storage.ledger.events import EventKind
from storage.terminal import some_of
from storage.tracker.ids import random_digits

MOST_NAMED = 5


class Unsuitable(Exception):
    """The commit cannot show whether an agent's work is right."""


@contextmanager
def skipped_if_unfit() -> Iterator[None]:
    """Skip a commit on which today's set-up fails. That would stop a night."""
    try:
        yield
    except EndRun as end:
        if end.ending.cause is Cause.ENVIRONMENT:
            raise Unsuitable(end.ending.detail) from end
        raise


@dataclass(frozen=True)
class HiddenTests:
    commit: PastCommit
    plan: GatePlan
    gates: list[GateSettings]  # those of the plan that run code: a linter judges no behaviour
    expected: Results  # what they report on the commit

    def failure_on(self, project: Project, landed: str) -> str | None:
        """Return why the tests fail on this work, or None if they pass."""
        judged = _with_tests_of(self.commit, project, self.plan, landed)
        with _runner(project, self.plan, self.commit.parent) as runner:
            if failure := runner.control(self.gates, judged, "with the commit's tests"):
                return failure.explanation
            found = _results(runner, self.gates, judged)
        if len(found.unfinished) > len(self.expected.unfinished):
            return "The test runner ended before the last test."
        missing = sorted(_passed(self.expected) - _passed(found))
        return f"These tests did not run: {some_of(missing, MOST_NAMED)}" if missing else None


def qualify(commit: PastCommit, project: Project, plan: GatePlan) -> HiddenTests:
    """Return the commit's tests if they pass on it and fail on its parent, or else raise."""
    gates = testing_gates(Snapshot(project.git, commit.id), plan.gates)
    with _runner(project, plan, commit.id) as runner:
        if failure := runner.control(gates, commit.id, "on the commit"):
            raise Unsuitable(f"Its tests do not pass on the commit itself. {failure.explanation}")
        expected = _results(runner, gates, commit.id)
        unchanged = _with_tests_of(commit, project, plan, commit.parent)
        if not (failure := runner.control(gates, unchanged, "on the parent, with the new tests")):
            raise Unsuitable("Its tests pass without its change to the code.")
        if not failure.gate:
            raise Unsuitable(f"Its tests cannot run on the parent. {failure.explanation}")
    return HiddenTests(commit, plan, gates, expected)


def _with_tests_of(commit: PastCommit, project: Project, plan: GatePlan, work: str) -> str:
    """Return the work with the commit's tests, and with no test, helper or fixture of its own."""
    change, theirs = Change(project.git, commit.parent, work), Snapshot(project.git, commit.id)
    own = material_among(change, change.paths, plan.gates) - {*commit.paths}
    return with_files(project.git, work, {it: theirs.files.get(it) for it in commit.tests | own})


@contextmanager
def _runner(project: Project, plan: GatePlan, commit: str) -> Iterator[GateRunner]:
    name = f"tests-{random_digits(6)}"
    if plan.setup:  # it may take minutes
        project.log_event(EventKind.BASELINE, "Setting up a sandbox.")
    with skipped_if_unfit(), open_sandbox(project, name, commit, plan.setup) as sandbox:
        yield GateRunner(plan, sandbox)


def _results(runner: GateRunner, gates: list[GateSettings], commit: str) -> Results:
    lists = filter(None, (runner.listed(gate, commit) for gate in gates))
    return sum((it.results for it in lists), Results())


def _passed(results: Results) -> set[str]:
    """Name the tests, without their parameters or those inside the code: the code decides these."""
    passed = (test for test in results.having(Status.PASSED) if is_test_material(test.file))
    return {str(test._replace(name=test.name.partition("[")[0])) for test in passed}
