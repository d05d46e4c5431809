"""Keep each gate's list by tree, in the database, which every machine reads."""

import hashlib
from typing import NamedTuple

from executor import trees
from executor.configuration.settings import GateSettings
from executor.gates.plan import GatePlan
from executor.gates.results.model import Results
from executor.project.store import Store
from storage.ledger import result_lists


class Listed(NamedTuple):
    results: Results  # false if the gate ran no tests that could be listed
    is_green: bool


def gate_key(plan: GatePlan, gate: GateSettings) -> str:
    """Return a digest of all that a gate's list depends on, besides the tree."""
    inputs = repr((plan.fingerprint, gate.run, gate.cwd, gate.junit))
    return hashlib.sha256(inputs.encode()).hexdigest()[:16]


def listed(project: Store, plan: GatePlan, gate: GateSettings, commit: str) -> Listed | None:
    """Return what the gate reported on this commit's code, or None if that is not on record."""
    tree = trees.code_key(project.git, commit)
    with project.reading() as db:
        row = result_lists.get(db, tree, gate_key(plan, gate))
    return row and Listed(Results.unpack(row.packed), row.is_green)


def runs_tests(project: Store, plan: GatePlan, gate: GateSettings, commit: str) -> bool:
    """Whether the gate is known to run tests there. One with an unknown runner may do so too."""
    found = listed(project, plan, gate, commit)
    return bool(found and found.results)
