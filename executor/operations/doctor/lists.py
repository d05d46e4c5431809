"""Say whether the gates list their tests, without which a lost test can go unnoticed."""

import re
from collections.abc import Iterator

from executor.configuration.settings import GateSettings
from executor.gates.plan import GatePlan
from executor.gates.results.model import Results
from executor.gates.results.store import listed
from executor.landing.guard.change import Snapshot
from executor.landing.guard.gate_kinds import testing_gates
from executor.operations.doctor.check import Check
from executor.project import Project
from executor.proposal.steps import any_runs_tests
from storage.terminal import counted

HAS_NO_TESTS = re.compile(r"(^|-)(build|format|lint|typecheck)(-\d+)?$")  # of names
NO_LIST = "No list of tests from: {gates}. A test that stops running there may go unnoticed."
USE_JUNIT = """\
If it runs tests, have it write JUnit XML, and name that file as `junit` under its [[gates]] in \
vc.toml."""


def check_lists(project: Project, plan: GatePlan, commit: str) -> Iterator[Check]:
    """Go by the run of the gates that has just passed on the commit."""
    files = Snapshot(project.git, commit)
    gates = [
        gate
        for gate in testing_gates(files, plan.gates)
        if gate.junit or not HAS_NO_TESTS.search(gate.name) or any_runs_tests(files, [gate])
    ]
    found = (listed(project, plan, gate, commit) for gate in gates)
    lists = [it.results if it else Results() for it in found]
    pairs = list(zip(gates, lists, strict=True))
    if silent := [_named(gate, results) for gate, results in pairs if not results.tests]:
        yield Check("tests", "warning", NO_LIST.format(gates=", ".join(silent)), USE_JUNIT)
    elif gates:
        total = counted(sum(len(results.tests) for results in lists), "test")
        yield Check("tests", "ok", f"The gates list {total}, so vc notices when one is lost.")


def _named(gate: GateSettings, results: Results) -> str:
    if not gate.junit:
        return gate.name
    fault = "is not well-formed XML" if results.unfinished else "was not written, or has no test"
    return f"{gate.name} (its {gate.junit} {fault})"
