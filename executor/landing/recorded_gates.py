"""Record the gates and set-up that a run had, for the commands that check its work later."""

from dataclasses import replace
from typing import NamedTuple

from executor.configuration.settings import GateSettings, SandboxSettings
from executor.gates.plan import GatePlan, plan_gates
from executor.project import Project
from executor.project.store import Store
from storage.database import Connection
from storage.ledger import runs, verdicts
from storage.model import Json
from storage.tracker import lookup


class RecordedGates(NamedTuple):
    fingerprint: str
    gates: list[GateSettings]
    sandbox: SandboxSettings  # with the set-up that was used, detected or not

    def applied_to(self, project: Project) -> tuple[Project, GatePlan]:
        """Return the project and plan with these gates. The sandbox root stays this machine's."""
        own = {"root": project.settings.sandbox.root, "setup": self.sandbox.setup or ""}
        sandbox = self.sandbox.model_copy(update=own)
        configured = _with_settings(project, gates=self.gates, sandbox=sandbox)
        plan = plan_gates(configured)
        return configured, replace(plan, setup=self.sandbox.setup, fingerprint=self.fingerprint)


def save_gates(db: Connection, project: Store, plan: GatePlan) -> None:
    record: Json = {
        "fingerprint": plan.fingerprint,
        "gates": [_as_written(gate) for gate in plan.gates],
        "sandbox": _as_written(project.settings.sandbox) | {"setup": plan.setup},
    }
    verdicts.save_plan(db, project.executor_id, record)


def get_gates(db: Connection, executor_id: str) -> RecordedGates | None:
    if not (record := verdicts.get_plan(db, executor_id)):
        return None
    gates = [GateSettings.model_validate(gate) for gate in record["gates"]]
    sandbox = SandboxSettings.model_validate(record["sandbox"])
    return RecordedGates(record["fingerprint"], gates, sandbox)


def with_gates_of_issue(project: Project, issue_id: str) -> Project:
    """Return the project with the `--gate` flags of the issue's last run, if it had any.

    This is for a command that was given no gate flag. Other gates come from vc.toml or are
    detected, as they were then.
    """
    with project.reading() as db:
        history = runs.of_issue(db, lookup.get(db, issue_id).id)
        records = (get_gates(db, run.executor_id) for run in reversed(history) if not run.is_manual)
        last = next(records, None)
    if last and last.gates and all(gate.name == gate.run for gate in last.gates):
        return _with_settings(project, gates=last.gates)
    return project


def _as_written(section: GateSettings | SandboxSettings) -> Json:
    """Return the section in the form of vc.toml, so that it is read back in the same way."""
    table = section.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"root"})
    return table | {"timeout": f"{section.timeout:f}s"}


def _with_settings(project: Project, **settings: object) -> Project:
    return replace(project, settings=project.settings.model_copy(update=settings))
