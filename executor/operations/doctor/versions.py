"""Check that Python, the database, `gh` and the agents are new enough. Git has its own check."""

import platform
import shutil
from collections.abc import Iterable, Iterator

from executor.agents.protocol import Agent
from executor.operations.doctor.agent_environment import settings_of, variables_of
from executor.operations.doctor.check import Check
from executor.process.helpers import NoAnswer, ask
from executor.project.store import Store
from storage import supported
from storage.doctor.database_version import database_version


def check_versions(project: Store, agents: Iterable[Agent]) -> list[Check]:
    """Return one check for all that are new enough, and one for each that is not."""
    found = dict.fromkeys(_versions(project, agents))
    faults = {it: fault for it in found if (fault := _fault(*it))}
    fine = [f"{name} {version}" for name, version in found if (name, version) not in faults]
    return [Check("versions", "ok", ", ".join(fine)), *faults.values()]


def _versions(project: Store, agents: Iterable[Agent]) -> Iterator[tuple[str, str | None]]:
    yield "Python", supported.version_in(platform.python_version())
    with project.reading() as db:
        name, version = database_version(db)
    yield name, version
    if project.settings.land == "pr" and not project.settings.forge and shutil.which("gh"):
        yield "gh", _version_of(["gh"], None)
    for agent in agents:
        chosen = settings_of(project.settings, agent)
        if chosen.kind in supported.OLDEST:
            yield (chosen.kind, _version_of(chosen.argv, variables_of(project.settings, agent)))


def _version_of(program: list[str], variables: dict[str, str] | None) -> str | None:
    try:
        answer = ask([*program, "--version"], variables)
    except (OSError, NoAnswer):
        return None
    return None if answer.returncode else supported.version_in(answer.stdout)


def _fault(name: str, version: str | None) -> Check | None:
    hint = supported.how_to_upgrade(name)
    if version is None:
        oldest, _ = supported.OLDEST[name]
        unknown = f"{name} does not say its version, which must be {oldest} or newer."
        return Check("versions", "warning", unknown, hint, [name])
    if problem := supported.too_old(name, version):
        return Check("versions", "failed", problem, hint, [name])
    return None
