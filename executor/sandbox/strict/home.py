"""Put into a strict command's empty home what it needs: settings, caches and an agent's login."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from executor.project.repository import Repository
from executor.sandbox.record import Record, record_file
from executor.sandbox.strict import agent_files, caches, tool_settings
from executor.sandbox.strict.view import Mount


@dataclass(frozen=True)
class Home:
    mounts: list[Mount]
    variables: dict[str, str]  # the command's whole environment


@contextmanager
def furnished(
    project: Repository, record: Record, variables: Mapping[str, str], kind: str | None
) -> Iterator[Home]:
    """Give one command's home. `kind` is that of its agent, or None for a gate or other script."""
    env = caches.without_moved_caches(variables)
    mounts, copies = caches.mounts(project, env), tool_settings.cleaned(env)
    with ExitStack() as stack:
        if kind in agent_files.AGENT_FILES:
            mounts += stack.enter_context(agent_files.mounts(project, kind, env))
            env |= agent_files.variables_for(kind, env)
        if kind == "claude":
            copies |= tool_settings.claudes_state(env)
        # Named like the record, so that it goes with the sandbox if the executor is killed.
        name = record_file(project, record.name, ".home-")
        folder = stack.enter_context(TemporaryDirectory(prefix=name.name, dir=name.parent))
        for number, (place, content) in enumerate(copies.items()):
            (copy := Path(folder, str(number))).write_bytes(content)
            mounts.append(("--bind", copy, place))
        yield Home(mounts, env)
