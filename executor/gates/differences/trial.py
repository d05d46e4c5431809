"""Run a failed gate with differences taken away, to find those that it needs gone."""

import time
from pathlib import Path

from executor.configuration.settings import GateSettings
from executor.gates.differences.candidates import Difference, Kind
from executor.gates.plan import GatePlan
from executor.gates.runner import script_of
from executor.gates.slots import gate_slot
from executor.sandbox.copying import copy_in
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox, shell
from executor.sandbox.setup import set_up_afresh
from executor.sandbox.stand_in import at_the_checkouts_path
from storage.ledger.events import EventKind, RunStage

NARROWING_SECONDS = 300  # after which all that are still in question are named


class Trial:
    """Its results are no verdict on the commit, and are not recorded."""

    def __init__(self, sandbox: Sandbox, plan: GatePlan, commit: str, gate: GateSettings) -> None:
        self._sandbox, self._plan, self._commit = sandbox, plan, commit
        self._gates = plan.gates[: plan.gates.index(gate) + 1]  # earlier ones may build for it
        self._deadline = 0.0
        self._log: Path | None = None
        self.red_log: Path | None = None  # of the try with every difference gone, if it failed

    def find_needed(self, differences: list[Difference]) -> list[Difference]:
        """Return the fewest differences without which the gate passes; none if it never does."""
        words = f"{self._gates[-1].name}, as in your checkout"
        self._sandbox.project.log_event(EventKind.STAGE, words, stage=RunStage.GATES)
        real = [it for it in differences if it.kind is not Kind.PLACEHOLDER]
        # A placeholder may itself fail a gate, so those come second.
        for tried in [real] if real == differences else [real, differences]:
            if tried and self._passes(tried):
                self._deadline = time.monotonic() + NARROWING_SECONDS
                needed = self._narrow([], tried)
                is_flake = self._passes([]) or not self._passes(needed)
                return [] if is_flake else needed
        self.red_log = self._log
        return []

    def _narrow(self, kept: list[Difference], open_: list[Difference]) -> list[Difference]:
        """Return those of `open_` that are needed besides `kept`, given that some are."""
        if len(open_) == 1 or time.monotonic() > self._deadline:
            return open_
        first, second = open_[: len(open_) // 2], open_[len(open_) // 2 :]
        for half in (first, second):
            if self._passes(kept + half):
                return self._narrow(kept, half)
        of_first = self._narrow(kept + second, first)
        return of_first + self._narrow(kept + of_first, second)

    def _passes(self, gone: list[Difference]) -> bool:
        sandbox, project = self._sandbox, self._sandbox.project
        if set_up_afresh(sandbox, self._plan.setup, self._commit):
            return False
        self._bring_in([it.name for it in gone if it.kind is Kind.FILE])
        kinds = {it.kind for it in gone}
        env = {it.name: it.value for it in gone if it.name and it.kind is not Kind.FILE}
        env |= {} if Kind.CI in kinds else {"CI": "1"}
        confine = at_the_checkouts_path if Kind.PLACE in kinds else None
        with gate_slot(project):
            for gate in self._gates:
                argv, log = shell(script_of(gate)), sandbox.new_log(f"trial {gate.name}")
                ended = sandbox.run(argv, log=log, timeout=gate.timeout, env=env, confine=confine)
                project.stop.check()
                if ended.status or ended.cut:
                    self._log = log
                    return False
        return True

    def _bring_in(self, paths: list[str]) -> None:
        for file in (self._sandbox.path / path for path in paths):
            if file.parent.is_dir() and file.parent.resolve() == file.parent:
                remove(file)
        copy_in(self._sandbox.project, paths, self._sandbox.path)
