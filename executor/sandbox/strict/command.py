"""Put together the bubblewrap command line of a strictly confined command."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from executor.process.running import Command
from executor.project import Project
from executor.sandbox import network
from executor.sandbox.bubblewrap import START
from executor.sandbox.limits.amounts import limits_for
from executor.sandbox.limits.kernel import with_capped_forks
from executor.sandbox.record import Record
from executor.sandbox.strict import home, mounts
from executor.sandbox.strict.refusals import record_host
from executor.sandbox.strict.repository import global_settings

# A stop signals each process itself. --die-with-parent would kill them before they could wind up.
OPTIONS = (
    *("--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"),
    *("--new-session", "--cap-drop", "ALL"),
)


@contextmanager
def strictly(
    project: Project, record: Record, command: Command, *, read_only: bool
) -> Iterator[Command]:
    kind = command.agent and project.settings.kind_of(command.agent)
    with home.furnished(project, record, command.env, kind) as own:
        files = mounts.arguments(project, record, command, read_only=read_only, more=own.mounts)
        env = {**own.variables, "GIT_CONFIG_GLOBAL": str(global_settings(record))}
        argv = with_capped_forks(command.argv, limits_for(project.settings, record))
        command = replace(command, argv=argv, env=env)
        refused = partial(record_host, command.log)
        with network.connected(
            project, command, scratch=record.scratch, on_refusal=refused
        ) as inner:
            yield _in_bubblewrap(inner, files)


def _in_bubblewrap(command: Command, files: list[str]) -> Command:
    outside = _without_relative_libraries(command.env)
    restored = [("--setenv", name, it) for name, it in command.env.items() if it != outside[name]]
    options = [*OPTIONS, *files, *(word for option in restored for word in option)]
    bwrap = [shutil.which("bwrap") or "bwrap", *options, "--chdir", str(command.cwd)]
    return replace(command, argv=[*bwrap, "--", *START, *command.argv], env=outside)


def _without_relative_libraries(env: Mapping[str, str]) -> dict[str, str]:
    """The shim and bubblewrap start in the worktree, unconfined, and must load nothing from it."""
    return {
        name: ":".join(filter(os.path.isabs, re.split("[:;]", it))) if name[:3] == "LD_" else it
        for name, it in env.items()
    }
