"""All that an executor works with, checked before it changes anything."""

from dataclasses import dataclass

from executor import trees
from executor.agents.roster import Roster
from executor.gates.plan import GatePlan, plan_gates
from executor.landing.target import Target, find_target
from executor.outcome import Outcome
from executor.project import Project, require_usable_git
from executor.sandbox.confinement import why_unconfined
from executor.sandbox.filters import LFS, require_filters
from executor.sandbox.hooks import Hooks, find_hooks
from storage.database import Connection
from storage.ledger import runs
from storage.model import Issue


@dataclass(frozen=True)
class Shift:
    project: Project
    target: Target
    plan: GatePlan
    roster: Roster
    hooks: Hooks

    def agent_name_for(self, db: Connection, issue: Issue) -> str:
        failures = sum(run.outcome == Outcome.FAILED for run in runs.of_issue(db, issue.id))
        return self.roster.worker_for(issue, failures).name


def prepare_shift(project: Project) -> Shift:
    require_usable_git(project.git)
    require_filters(project.git, except_for=() if project.settings.sandbox.lfs else (LFS,))
    trees.require_signer(project.git)
    why_unconfined(project)  # refuses if confinement is required and not to be had
    return Shift(
        project,
        find_target(project),
        plan_gates(project),
        Roster(project.settings),
        find_hooks(project),
    )
