"""Choose the gates and set-up: the configured ones, or else the detected ones."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from executor.configuration.load import FILE_NAME
from executor.configuration.settings import GateSettings, Settings
from executor.errors import UsageError
from executor.gates.detect import Toolchain, detect
from executor.project.repository import Repository
from executor.sandbox.python.editable import require_redirectable


@dataclass(frozen=True)
class GatePlan:
    gates: list[GateSettings]  # empty when the user lets work in unverified
    setup: str | None
    fingerprint: str  # of all that a verdict depends on, besides the tree


def gates_in_force(root: Path, settings: Settings) -> list[GateSettings]:
    if settings.gates is not None:
        return settings.gates
    return [GateSettings(name=name, run=run) for name, run in detect(root).gates.items()]


def detected(project: Repository) -> Toolchain:
    """Return what is found at the top of the repository, or else beside a subfolder's tracker."""
    found = detect(project.root)
    if project.folder == ".":
        return found
    own = detect(project.home).inside(project.folder)
    if project.settings.gates is None:
        return found if found.gates else own
    return own if own.locked_setup and (project.home / FILE_NAME).exists() else found


def plan_gates(project: Repository) -> GatePlan:
    gates, sandbox = project.settings.gates, project.settings.sandbox
    setup = sandbox.setup
    if gates is None or setup is None:
        found = detected(project)
        if setup is None:
            setup = found.setup if gates is None else found.locked_setup
        if gates is None and not found.gates:
            raise UsageError(
                "No gates: nothing here shows how this project is tested. Give its test command "
                "with --gate 'COMMAND' or as [[gates]] in vc.toml, or land unverified work "
                "with --no-gates."
            )
        if gates is None:
            gates = [GateSettings(name=name, run=run) for name, run in found.gates.items()]
    assert gates is not None
    if gates:
        require_redirectable(project)
    commands = [(gate.run, gate.cwd, gate.paths) for gate in gates]
    inputs = repr((commands, setup, sandbox.copied, sandbox.env, sandbox.pass_env))
    return GatePlan(gates, setup, hashlib.sha256(inputs.encode()).hexdigest()[:16])
