"""All that a repository shows about its checks, and how a set of gates compares with it."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from executor.configuration.settings import GateSettings
from executor.gates.ci import Unused, shell
from executor.proposal.checkout import Checkout
from executor.proposal.coverage import Coverage
from executor.proposal.gates import Proposed, choose_gates
from executor.proposal.search import find_projects
from executor.proposal.set_up import choose_setup
from executor.proposal.steps import steps_of
from executor.proposal.subfolder import ci_of
from storage.model import Json

_PYTHON_PACKAGES = re.compile(r"^(pyproject\.toml|[^/]*requirements.*\.txt)$")
_PACKAGES = {  # of the programs that are named otherwise
    "cog": "cogapp",
    "django-admin": "django",
    "lint-imports": "import-linter",
    "py.test": "pytest",
    "sphinx-build": "sphinx",
    "uvx": "uv",
}
_INSTALLERS = ("uv", "poetry", "pdm", "pipenv", "hatch", "tox", "nox", "python")


class Advice(NamedTuple):
    uncovered_manifests: Sequence[str] = ()
    uncovered_tests: Sequence[str] = ()  # folders
    suggested: Sequence[Proposed] = ()  # what a new vc.toml would have, and these gates lack
    services: Sequence[str] = ()
    missing_programs: Sequence[str] = ()
    unused: Sequence[Unused] = ()

    def as_json(self) -> Json:
        suggested = [
            it.gate.model_dump(include={"name", "run", "cwd", "paths"}) | {"source": it.source}
            for it in self.suggested
        ]
        return self._asdict() | {"suggested": suggested, "unused": list(map(asdict, self.unused))}


class Survey:
    def __init__(self, root: Path) -> None:
        self._checkout = Checkout(root)
        self._ci = ci_of(self._checkout)
        self._projects, passed_over = find_projects(self._checkout)
        self.gates, spare = choose_gates(self._checkout, self._projects, self._ci)
        self.setup, self.setup_sources = choose_setup(
            self._checkout, self._projects, self._ci, self.gates
        )
        self._unused = [*self._ci.unused, *spare, *passed_over]

    def advice(self, gates: Sequence[GateSettings]) -> Advice:
        coverage = Coverage(self._checkout, self._projects, gates)
        suggested = list(self._lacking(gates, coverage))
        in_force = [it for it in self.gates if it not in suggested]
        needs = {name for it in in_force for name in it.needs}
        needs.update(shell.started(self.setup) if self.setup and in_force else ())
        return Advice(
            [it.manifest for it in self._projects if not coverage.checks(it)],
            coverage.tests_not_run(),
            suggested,
            list(dict.fromkeys(it.name for it in self._ci.services)),
            sorted(it for it in needs if not (shutil.which(it) or self._is_installed(it))),
            [it for it in self._unused if not (it.is_check and _is_run(it, gates))],
        )

    def _is_installed(self, program: str) -> bool:
        """Whether the set-up brings it: by name, or as one of a Python project's packages."""
        program = _PACKAGES.get(program, program)
        lists = filter(_PYTHON_PACKAGES.search, self._checkout.files)
        listed = rf"""(?mi)(^|["']){re.escape(program)} *($|[\[<>=~;]|["'] *[,\]])"""
        is_listed = program not in _INSTALLERS and any(
            re.search(listed, self._checkout.text(it)) for it in lists
        )
        named = (it.command.partition(" install ")[2] for it in self._ci.installs)
        word = rf"(?<![\w.-]){re.escape(program)}(?:-cli)?(?![\w.-])"
        return is_listed or any(re.search(word, it) for it in named)

    def _lacking(self, gates: Sequence[GateSettings], coverage: Coverage) -> Iterator[Proposed]:
        """Yield the proposed gates whose work these do not do, whatever their flags."""
        done = {job for gate in gates for job in self._jobs(gate)}
        for it in self.gates:
            if any((it.gate.run, it.gate.cwd) == (gate.run, gate.cwd) for gate in gates):
                continue
            if it.kinds == ("test",):
                own = Coverage(self._checkout, self._projects, [it.gate])
                tested = list(filter(own.tests, self._projects))
                is_done = all(map(coverage.tests, tested)) if tested else coverage.tests_anything
            else:
                is_done = self._jobs(it.gate) <= done
            if not is_done:
                yield it

    def _jobs(self, gate: GateSettings) -> set[tuple[str, ...]]:
        return {step.job for step in steps_of(self._checkout, gate) if not step.delegates}


def _is_run(step: Unused, gates: Sequence[GateSettings]) -> bool:
    """Whether the user has since made a gate of a step that was left out."""
    return any(f"&& {step.what} &&" in f"&& {gate.run} &&" for gate in gates)
