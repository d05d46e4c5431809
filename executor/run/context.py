"""The project, target, gates and agents of an executor, validated before it changes anything."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Event

from executor import trees
from executor.agents import codex_sandbox
from executor.agents.codex import CodexAgent
from executor.agents.registry import AgentRegistry
from executor.concurrency.cancel import CancelToken
from executor.errors import ExecutorError, UsageError
from executor.gates.plan import GatePlan, plan_gates
from executor.landing.pull_branches import PullBranches
from executor.landing.pull_requests import find_pull_target, find_remote_target
from executor.landing.ref_clash import require_free_name
from executor.landing.target import Target, find_target
from executor.outcome import Outcome
from executor.project import Project
from executor.project.repository import Repository, require_usable_git
from executor.sandbox.confinement import why_unconfined
from executor.sandbox.filters import LFS, require_filters
from executor.sandbox.hooks import Hooks, find_hooks
from executor.sandbox.spare import Spare
from storage.database import Connection
from storage.ledger import runs
from storage.model import Issue


@dataclass(frozen=True)
class ExecutorContext:
    project: Project
    target: Target
    plan: GatePlan
    hooks: Hooks
    forge: PullBranches | None  # where pull requests go, if that is how work lands
    spare: Spare | None = None  # in one run's context: the sandbox that was set up for it
    hooks_passed_trial: Event = field(default_factory=Event, compare=False)

    @cached_property
    def agents(self) -> AgentRegistry:
        return AgentRegistry(self.project.settings)

    def with_cancel(self, stop: CancelToken) -> "ExecutorContext":
        return replace(self, project=replace(self.project, stop=stop))

    def agent_name_for(self, db: Connection, issue: Issue) -> str:
        """Choose the agent for the issue's next run, by how often agents have failed on it."""
        attempts = (run for run in runs.of_issue(db, issue.id) if not run.is_manual)
        failures = sum(run.outcome == Outcome.FAILED for run in attempts)
        return self.agents.worker_for(issue, failures).name


def build_context(project: Project) -> ExecutorContext:
    context = build_context_without_agents(project)
    for agent in context.agents.everyone:  # building the registry checks that each can be started
        if isinstance(agent, CodexAgent) and (refusal := agent.sandbox_refusal(project)):
            raise ExecutorError(f"{refusal} {codex_sandbox.FIX}")
    return context


def require_usable_repository(project: Repository) -> None:
    require_usable_git(project.git)
    require_filters(project.git, except_for=() if project.settings.sandbox.lfs else (LFS,))
    trees.require_signer(project.git)


def build_context_without_agents(project: Project) -> ExecutorContext:
    require_usable_repository(project)
    why_unconfined(project)  # refuses if confinement is required but unavailable
    target, forge = _destination(project)
    require_free_name(target)
    return ExecutorContext(project, target, plan_gates(project), find_hooks(project), forge)


def _destination(project: Project) -> tuple[Target, PullBranches | None]:
    if project.settings.land != "pr":
        return find_target(project), None
    if project.settings.forge:
        return find_pull_target(project)
    if project.settings.remote:
        raise UsageError(
            "--land pr works on one machine, and finds its remote by itself. Give `--remote none`, "
            "or add [forge] to vc.toml."
        )
    return find_remote_target(project)
