"""All that an executor works with, checked before it changes anything."""

from dataclasses import dataclass

from executor.agents.roster import Roster
from executor.gates.plan import GatePlan, plan_gates
from executor.landing.target import Target, find_target
from executor.outcome import Outcome
from executor.project import Project, require_usable_git
from storage.database import Connection
from storage.ledger import runs
from storage.model import Issue


@dataclass(frozen=True)
class Shift:
    project: Project
    target: Target
    plan: GatePlan
    roster: Roster

    def agent_name_for(self, db: Connection, issue: Issue) -> str:
        failures = sum(run.outcome == Outcome.FAILED for run in runs.of_issue(db, issue.id))
        return self.roster.worker_for(issue, failures).name


def prepare_shift(project: Project) -> Shift:
    require_usable_git(project.git)
    return Shift(project, find_target(project), plan_gates(project), Roster(project.settings))
