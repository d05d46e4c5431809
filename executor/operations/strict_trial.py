"""`vc init`'s trial: turn strict confinement on if the agent starts and the gates pass under it."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from executor.agents.registry import AgentRegistry, installed_agent
from executor.concurrency.cancel import CancelToken, LinkedCancelToken
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.plan import GatePlan, plan_gates
from executor.gates.runner import script_of
from executor.operations.doctor.agent_environment import settings_of
from executor.operations.doctor.login import login_question
from executor.outcome import EndRun
from executor.project import Project, open_project
from executor.sandbox.confinement import why_not_strict
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.strict import agent_files, caches
from storage.files import replace_atomically
from storage.tracker.ids import random_digits

SECONDS = 120
SETTING = 'confine = "strict"  # hides your home and filters the network: see docs/safety.md\n'


def try_strict(config: Path, stop: CancelToken, announce: Callable[[], None]) -> str | None:
    """Add the setting to a new `vc.toml`, or return why not."""
    if problem := why_not_strict():
        return problem
    deadline = time.monotonic() + SECONDS
    bounded = LinkedCancelToken(stop, lambda: time.monotonic() > deadline)
    try:
        project = replace(open_project({"confine": "strict"}), stop=bounded)
        if project.git.attempt("rev-parse", "--verify", "HEAD").status:
            return "nothing is committed yet"
        plan = plan_gates(project)
        announce()
        problem = _obstacle(project, plan)
    except (ExecutorError, EndRun, *ENVIRONMENT_FAULTS) as fault:
        problem = re.split(r"[.:]?(?:\n|$)", str(fault))[0]
    if stop.is_cancelled():
        return "the trial was interrupted"
    if problem:
        return f"the trial took over {SECONDS} seconds" if bounded.is_cancelled() else problem
    replace_atomically(config, SETTING.encode() + config.read_bytes())
    return None


def _obstacle(project: Project, plan: GatePlan) -> str | None:
    """Record no verdict, and keep no log or cache: the user has yet to read these gates."""
    name, commit = f"init-{random_digits(6)}", project.git("rev-parse", "HEAD")
    with ExitStack() as stack:
        stack.callback(remove, project.logs(name))
        stack.enter_context(_removing_if_new(caches.folder_of(project)))
        sandbox = stack.enter_context(open_sandbox(project, name, commit, plan.setup))
        if problem := _agent_obstacle(sandbox):
            return problem
        for gate in plan.gates:
            log = sandbox.new_log(gate.name)
            ended = sandbox.run_script(script_of(gate), log=log, timeout=gate.timeout)
            if ended.status or ended.cut:
                return f"the gate {gate.name} did not pass under it"
            sandbox.worktree.undo_edits(commit)
    return None


def _agent_obstacle(sandbox: Sandbox) -> str | None:
    """Ask the agent for its version and, if it has one outside, its login. No model is called."""
    if not installed_agent():
        return None
    settings = sandbox.project.settings
    agent = AgentRegistry(settings).default
    chosen = settings_of(settings, agent)
    questions = {"start": ("--version",), "find its login": login_question(settings, agent)}
    with _removing_if_new(agent_files.sessions_of(sandbox.project, chosen.kind)):
        for aim, words in filter(all, questions.items()):
            ended = sandbox.run(
                [*chosen.argv, *words],
                log=sandbox.new_log(agent.name),
                timeout=SECONDS,
                let_through=agent.variables,
                agent=agent.name,
            )
            if ended.status or ended.cut:
                return f"{agent.name} did not {aim} under it"
    return None


@contextmanager
def _removing_if_new(path: Path) -> Iterator[None]:
    with ExitStack() as stack:
        if not path.exists():
            stack.callback(remove, path)
        yield
