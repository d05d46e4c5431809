"""Check that an agent is logged in, by the names of its variables and its status command."""

import re
from typing import NamedTuple

from executor.agents import claude, codex
from executor.agents.acp_presets import PRESETS
from executor.agents.protocol import Agent
from executor.configuration.settings import Settings
from executor.errors import ExecutorError
from executor.operations.doctor.agent_environment import settings_of, variables_of
from executor.operations.doctor.check import Check
from executor.operations.doctor.codex_provider import own_provider
from executor.process.helpers import ask


class Login(NamedTuple):
    variables: tuple[str, ...] = ()  # any of these stands in for a login
    status_command: tuple[str, ...] = ()
    cure: str = ""


LOGINS = {
    **{kind: Login(tuple(it.billing), cure=it.log_in) for kind, it in PRESETS.items()},
    "claude": Login(tuple(claude.BILLING), ("auth", "status"), claude.LOG_IN),
    "codex": Login(("CODEX_API_KEY",), ("login", "status"), codex.LOG_IN),
}


def check_login(settings: Settings, agent: Agent) -> Check:
    chosen = settings_of(settings, agent)
    if not (login := LOGINS.get(chosen.kind)):
        return Check("login", "skipped", "A shell command has no login to ask about.")
    variables = variables_of(settings, agent)
    if name := next(filter(variables.get, login.variables), None):
        return Check("login", "ok", f"{agent.name} has {name}, whose value was not tried.")
    try:
        if chosen.kind == "codex" and (provider := own_provider(chosen, variables)):
            return Check("login", "ok", f"{agent.name} uses {provider}, whose key was not tried.")
        answer = _is_logged_in(chosen.argv, login, variables)
    except (ExecutorError, OSError) as fault:
        fix = "Check its `command`, `args` and own configuration, or install it again."
        return Check("login", "failed", f"{agent.name} does not run: {fault}", fix)
    if answer is None:
        unknown = f"{agent.name} cannot be asked for its login, so the first run will tell."
        return Check("login", "warning", unknown, f"If that fails: {login.cure}")
    if answer:
        return Check("login", "ok", f"{agent.name} says that it is logged in.")
    return Check("login", "failed", f"{agent.name} says that it is not logged in.", login.cure)


def login_question(settings: Settings, agent: Agent) -> tuple[str, ...]:
    """Return the arguments to which the agent answers that it is logged in, if there are any."""
    chosen = settings_of(settings, agent)
    login = LOGINS.get(chosen.kind, Login())
    is_logged_in = _is_logged_in(chosen.argv, login, variables_of(settings, agent))
    return login.status_command if is_logged_in else ()


def _is_logged_in(program: list[str], login: Login, variables: dict[str, str]) -> bool | None:
    if not login.status_command:
        return None
    # A version without the command would take its words for a prompt, and call the model.
    listed = rf"(?m)^\s+{login.status_command[0]}\s"
    if not re.search(listed, ask([*program, "--help"], variables).stdout):
        return None
    return ask([*program, *login.status_command], variables).returncode == 0
