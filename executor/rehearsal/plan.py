"""Decide what a rehearsal will do, and refuse a bad one before anything is made or paid for."""

from dataclasses import dataclass, replace
from pathlib import Path

from executor.agents.registry import AgentRegistry
from executor.configuration.settings import Settings
from executor.errors import UsageError
from executor.gates.plan import GatePlan, detected, plan_gates
from executor.landing.bases import find_base
from executor.landing.guard.change import Snapshot
from executor.landing.guard.gate_kinds import testing_gates
from executor.landing.target import base_last_followed
from executor.project.layout import find_layout
from executor.project.repository import Repository
from executor.rehearsal import history
from executor.rehearsal.history import PastCommit
from executor.sandbox.confinement import why_no_bubblewrap
from storage import supported
from storage.git import Git
from storage.model import Json
from storage.workspace import common_git_dir

NO_TESTS = """\
A rehearsal is judged by the project's tests, and no gate runs any. Give their command with \
--gate 'COMMAND', or as [[gates]] in vc.toml."""
PARTIAL_CLONE = """\
This partial clone lacks files of its history, which a rehearsal copies. Rehearse in a clone made \
without --filter. A shallow one will do."""


@dataclass(frozen=True)
class Plan:
    user: Repository  # with the gates that run the hidden tests
    tests: GatePlan
    base: str
    commits: list[PastCommit]
    agents: dict[str, Settings]  # what each works under, by its name or its command
    why_unconfined: str | None

    @property
    def cost_limit(self) -> float:
        settings = self.user.settings
        return min(it for it in (settings.max_cost, settings.max_daily_cost) if it is not None)

    @property
    def supervisors(self) -> dict[str, str | None]:
        registries = {name: AgentRegistry(settings) for name, settings in self.agents.items()}
        chosen = {name: it.supervisor_for(it.default) for name, it in registries.items()}
        return {name: agent.name if agent else None for name, agent in chosen.items()}


def make_plan(flags: Json, flags_of_agents: list[Json], last: int, start: Path = Path()) -> Plan:
    """Plan from today's `vc.toml`, gates and set-up. It needs no tracker, and opens none."""
    layout = find_layout(start)
    root = layout.root
    git = Git(root)
    supported.require("git", git("version"), UsageError)
    # With --no-gates the work lands unverified, and the project's own gates still judge it.
    settings = layout.settings(flags | {"gates": flags["gates"] or None})
    user = Repository(root, Path(common_git_dir(str(root))), git, settings, folder=layout.folder)
    base = find_base(user, None, last=base_last_followed(user, settings.into))
    _require_whole_history(git, base)
    tests = _plan_tests(user, base)
    sandbox = settings.sandbox.model_copy(update={"setup": tests.setup or ""})
    working = {"sandbox": sandbox, "gates": [] if flags["gates"] == [] else tests.gates}
    each = [layout.settings(flags | it).model_copy(update=working) for it in flags_of_agents]
    agents = {_name_of_agent(it): it for it in each}
    if len(agents) < len(each):
        raise UsageError("An agent is given twice. Give different ones, to compare them.")
    judging = settings.model_copy(update=working | {"gates": tests.gates})
    commits = history.latest(git, base, tests.gates, last)
    unhidden = why_no_bubblewrap(user)
    return Plan(replace(user, settings=judging), tests, base, commits, agents, unhidden)


def _require_whole_history(git: Git, base: str) -> None:
    is_partial = git.attempt("config", "--get-regexp", r"^remote\..*\.promisor$").output
    if is_partial and git("rev-list", "--objects", "--missing=print", "--quiet", base, "--"):
        raise UsageError(PARTIAL_CLONE)


def _plan_tests(user: Repository, base: str) -> GatePlan:
    if not (user.settings.gates or detected(user).gates):
        raise UsageError(NO_TESTS)
    plan = plan_gates(user)
    if not testing_gates(Snapshot(user.git, base), plan.gates):
        raise UsageError(NO_TESTS)
    return plan


def _name_of_agent(settings: Settings) -> str:
    name = AgentRegistry(settings).default.name
    return str(settings.agents[name].command) if name == "command" else name
