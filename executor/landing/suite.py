"""Tell whether a project has any tests."""

from collections.abc import Sequence

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Snapshot
from executor.landing.guard.languages import is_test_material
from executor.landing.guard.reach import SCRIPT, Reach


def has_tests(snapshot: Snapshot, gates: Sequence[GateSettings]) -> bool:
    """Whether there are files of tests, or a script of the project's own that a gate runs."""
    if any(map(is_test_material, snapshot.files)):
        return True
    runs_a_script = any(what == SCRIPT for _, what in Reach(snapshot, gates).parts)
    return runs_a_script or any("doctest" in gate.run for gate in gates)
