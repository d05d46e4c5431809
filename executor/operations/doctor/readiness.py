"""Run the checks, in the order in which an executor would meet their faults."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from executor.agents import codex_sandbox
from executor.agents.codex import CodexAgent
from executor.agents.registry import AgentRegistry
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.differences import find_difference
from executor.gates.missing_files import probably_missed
from executor.gates.plan import GatePlan, plan_gates
from executor.gates.runner import GateRunner
from executor.gates.verdict import Failure
from executor.landing.pull_requests import find_pull_target, find_remote_target
from executor.landing.ref_clash import require_free_name
from executor.landing.replay import plan_rebuild
from executor.landing.target import find_target
from executor.operations.doctor.check import Check, attempt, of_finding
from executor.operations.doctor.coverage import check_coverage
from executor.operations.doctor.forge import check_forge
from executor.operations.doctor.hooks import check_hooks
from executor.operations.doctor.isolation import check_isolation
from executor.operations.doctor.lists import check_lists
from executor.operations.doctor.login import check_login
from executor.operations.doctor.programs import check_programs
from executor.operations.doctor.spares import check_spares
from executor.operations.doctor.versions import check_versions
from executor.outcome import EndRun
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.run.context import require_usable_repository
from executor.sandbox.confinement import how_to_get_bubblewrap, level_in_force, why_unconfined
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.promises import PROMISES, strangers_warnings
from executor.sandbox.python.versions import version_warnings
from executor.sandbox.sandbox import Sandbox
from executor.scheduler import limits
from storage.doctor import checkup
from storage.ledger.events import EventKind, RunStage
from storage.tracker.ids import random_digits

AGAIN = "Do as that says, and run `vc doctor` again."
NO_DOWNLOAD = re.compile(  # as git, curl, Java, Maven, Node, pip and Go put it
    r"unable to access 'http|Could not resolve host|UnknownHostException|Unable to tunnel"
    r"|Could not transfer artifact|in offline mode|ENOTFOUND|EAI_AGAIN|in name resolution"
    r"|dial tcp: lookup"
)


def examine(project: Project) -> Iterator[Check]:
    git = attempt("git", AGAIN, lambda: _git(project))
    yield git
    for warning in project.layout_warnings:
        yield Check("settings", "warning", warning, "Keep vc.toml and .beads/ in one folder.")
    yield from _programs(project)
    yield from check_forge(project)
    if git.ok and project.settings.land == "pr":
        name = "base" if project.settings.forge else "gh"
        yield attempt(name, AGAIN, lambda: _pull_requests(project))
    confinement = _confinement(project)
    yield confinement
    for warning in strangers_warnings(project):
        yield Check("strangers", "warning", warning)
    disk = _disk(project)
    yield disk
    yield from _tracker(project)
    if obstacles := [check.name for check in (git, confinement, disk) if not check.ok]:
        for name in ("sandbox", "gates"):
            yield Check(name, "skipped", f"Not tried, because of: {', '.join(obstacles)}.")
    else:
        yield from _trial_run(project)
    yield from check_coverage(project)


def _git(project: Project) -> str:
    require_usable_repository(project)
    target = find_target(project)
    require_free_name(target)
    if obstacle := target.move_blocker():
        raise ExecutorError(obstacle)
    version = project.git("version")
    if project.settings.land == "pr":
        return f"{version}. Work lands through pull requests."
    return f"{version}. Work lands on {target.name}, which follows {target.base_name}."


def _pull_requests(project: Project) -> str:
    target, _ = (find_pull_target if project.settings.forge else find_remote_target)(project)
    return f"Pull requests go to {target.base_name}."


def _programs(project: Project) -> list[Check]:
    try:
        agents = AgentRegistry(project.settings).everyone
    except ExecutorError as fault:
        return [*check_versions(project, []), Check("agent", "failed", str(fault), AGAIN)]
    found = Check("agent", "ok", ", ".join(agent.name for agent in agents))
    logins = (check_login(project.settings, agent) for agent in agents)
    sandboxes = (_own_sandbox(project, it) for it in agents if isinstance(it, CodexAgent))
    return [*check_versions(project, agents), found, *logins, *sandboxes]


def _own_sandbox(project: Project, agent: CodexAgent) -> Check:
    try:
        refusal = agent.sandbox_refusal(project)
    except (ExecutorError, OSError) as fault:
        return Check("commands", "failed", str(fault), AGAIN)
    if refusal:
        return Check("commands", "failed", refusal, codex_sandbox.FIX)
    return Check("commands", "ok", f"No sandbox keeps {agent.name} from running commands.")


def _confinement(project: Repository) -> Check:
    try:
        why = why_unconfined(project)
    except ExecutorError as fault:
        return Check("confinement", "failed", str(fault), AGAIN)
    if why is None:
        return Check("confinement", "ok", PROMISES[level_in_force(project)])
    turned_off = project.settings.confine == "none"
    hint = "Use --confine auto." if turned_off else how_to_get_bubblewrap()
    return Check("confinement", "warning", f"Agents can write to your checkout: {why}.", hint)


def _disk(project: Repository) -> Check:
    if problem := limits.disk_nearly_full(project):
        return Check("disk", "failed", problem, "Free some room, or lower `min_free_mb`.")
    return Check("disk", "ok", "There is room for sandboxes.")


def _tracker(project: Store) -> list[Check]:
    # The invariants compare file and database, allowing for an executor that has yet to export.
    found = [it for it in checkup.examine(project.session) if it.check != "unexported"]
    return [
        of_finding(it)._replace(name="tracker", status="failed" if it.fatal else "warning")
        for it in found
        if it.subjects
    ] or [Check("tracker", "ok", "`bd doctor` finds nothing.")]


def _trial_run(project: Project) -> Iterator[Check]:
    """Build a sandbox and run the gates. With no gates, set-up is still worth trying."""
    try:
        plan, no_plan = plan_gates(project), None
    except ExecutorError as fault:
        ungated = replace(project, settings=project.settings.model_copy(update={"gates": []}))
        plan, no_plan = plan_gates(ungated), Check("gates", "failed", str(fault), AGAIN)
    target = find_target(project)
    tip = rebuild.tip if (rebuild := plan_rebuild(target)) else target.tip()
    for warning in version_warnings(project, plan.setup):
        yield Check("python", "warning", warning, AGAIN)
    if plan.setup:
        project.publish(project.event(EventKind.STAGE, plan.setup, stage=RunStage.SET_UP))
    started = time.monotonic()
    with ExitStack() as stack:
        try:
            name = f"doctor-{random_digits(6)}"
            sandbox = stack.enter_context(open_sandbox(project, name, tip, plan.setup))
        except (ExecutorError, EndRun, *ENVIRONMENT_FAULTS) as fault:
            yield Check("sandbox", "failed", str(fault), AGAIN)
            yield no_plan or Check("gates", "skipped", "Not tried, because of: sandbox.")
            return
        set_up = f"and set up by `{plan.setup}`" if plan.setup else "with no set-up"
        yield Check("sandbox", "ok", f"Built at {tip[:8]}, {set_up}.")
        yield from check_spares(project.settings.sandbox, plan.setup, time.monotonic() - started)
        yield from check_programs(sandbox)
        yield from check_isolation(sandbox)
        gates = no_plan or _gates(plan, sandbox, tip)
        yield gates
        yield from check_hooks(sandbox, tip)
        if gates.status == "ok":
            yield from check_lists(project, plan, tip)


def _gates(plan: GatePlan, sandbox: Sandbox, tip: str) -> Check:
    if not plan.gates:
        return Check("gates", "warning", "Work will land unverified.", "Give --gate 'COMMAND'.")
    try:
        failure = GateRunner(plan, sandbox).check(tip)
    except EndRun as ended:
        return Check("gates", "skipped", ended.ending.detail)
    if failure is None:
        return Check("gates", "ok", f"Passed: {', '.join(gate.name for gate in plan.gates)}.")
    return Check("gates", "failed", failure.explanation, _gate_hint(sandbox, plan, tip, failure))


def _gate_hint(sandbox: Sandbox, plan: GatePlan, tip: str, failure: Failure) -> str:
    if missed := probably_missed(sandbox, failure):
        return f"It may need {', '.join(missed)}. Add that to `copy` under [sandbox] in vc.toml."
    if difference := find_difference(sandbox, plan, tip, failure):
        return difference
    if re.search(r"(?s)(missing from sdist|MANIFEST\.in rules).*\.beads", failure.explanation):
        return "Have check-manifest ignore .beads/** and vc.toml, by `ignore` in its settings."
    if NO_DOWNLOAD.search(failure.explanation):
        return "A download seems to have failed. Check the network, and any proxy or mirror."
    return "Fix the gate or the code, and commit: a sandbox has only what is committed."
