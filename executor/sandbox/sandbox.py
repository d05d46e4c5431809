"""A sandbox in use: a worktree, a scratch folder, and the only way to run a command."""

import os
import shutil
import signal
import socket
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from executor.concurrency.cancel import CancelToken
from executor.process import orphans
from executor.process.running import Command, Exit, KillReason, Listener
from executor.project import Project
from executor.sandbox import environment, git_settings
from executor.sandbox.confinement import Confinement, confinement_for
from executor.sandbox.disk import DiskWatch
from executor.sandbox.limits.amounts import limits_for
from executor.sandbox.limits.watch import run_within
from executor.sandbox.python.overlay import Overlay
from executor.sandbox.record import Record
from executor.sandbox.strict.refusals import Refusals
from executor.sandbox.surroundings import find_surroundings
from executor.sandbox.temp_folder import make_temp_folder
from executor.sandbox.tracker import programs_folder, provide_bd
from executor.sandbox.trust import trust_variables
from executor.sandbox.worktree import Worktree

TOOL_FOLDERS = (".venv/bin", "node_modules/.bin")


def shell(command: str) -> list[str]:
    return ["/bin/sh", "-c", command]


class Sandbox:
    def __init__(self, project: Project, record: Record, slot: int) -> None:
        self.project, self.record, self.slot = project, record, slot
        self.worktree = Worktree(project, record)
        self.path = record.worktree
        self.scratch = record.scratch
        self.set_up_for: str | None = None  # the commit that set-up last succeeded on
        self.made_from: str | None = None  # the commit that it first held
        self.overlay: Overlay | None = None
        self.surroundings = cache(partial(find_surroundings, project, record))  # by set-up
        self.refusals = Refusals(project, record)
        self._port = _free_port()
        self._logs_made = 0

    def new_log(self, label: str) -> Path:
        self._logs_made += 1
        name = "".join(letter if letter.isalnum() else "-" for letter in label[:40])
        return self.project.logs(self.record.name) / f"{self._logs_made:02}-{name}.log"

    def run(
        self,
        argv: Sequence[str],
        *,
        log: Path,
        timeout: float,
        idle_timeout: float | None = None,
        cwd: str = ".",
        env: Mapping[str, str] | None = None,
        let_through: Iterable[str] = (),
        stdin: Path | None = None,
        listener: Listener | None = None,
        stop: CancelToken | None = None,
        read_only: bool = False,
        stop_signal: int = signal.SIGTERM,
        confine: Confinement | None = None,
        agent: str | None = None,
    ) -> Exit:
        """Run a command here. `read_only` protects the worktree, but only under confinement."""
        variables = self.variables(let_through) | dict(env or {})
        command = Command(
            argv, self.path / cwd, variables, log, timeout, idle_timeout, stdin, stop_signal, agent
        )
        if not os.path.lexists(self.scratch):  # a takeover or a teardown may follow a reboot
            make_temp_folder(self.record)
        provide_bd(self.project, self.record, env or {})
        confine = confine or confinement_for(self.project)
        with confine(self.project, self.record, command, read_only=read_only) as confined:
            settings = self.project.settings
            limits = limits_for(settings, self.record)
            disk = DiskWatch(settings, self.record, self.worktree.new_files, limits.disk_mb)
            start = partial(run_within, limits, confined, listener=listener)
            ended = disk.run(start, stop or self.project.stop, log)
        if self.project.settings.confine == "strict":
            self.refusals.note(confined, passed=ended.status == 0)
        return ended

    def run_script(
        self,
        script: str,
        *,
        log: Path,
        timeout: float,
        stop: CancelToken | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Exit:
        """Run a gate or a set-up command. A stop ends the run instead of returning."""
        self.project.stop.check()
        added = {"CI": "1", **(env or {})}
        ended = self.run(shell(script), log=log, timeout=timeout, env=added, stop=stop)
        if ended.cut is KillReason.STOPPED:
            self.project.stop.check()
        return ended

    def has_program(self, name: str) -> bool:
        wanted = str(self.path / name) if "/" in name else name
        return shutil.which(wanted, path=self.variables(())["PATH"]) is not None

    def open_for_editing(self, start: str | None) -> None:
        """Record that the files hold an agent's work on top of `start`. None clears that."""
        self.record.editing = start
        self.record.write(self.project)

    def variables(self, let_through: Iterable[str]) -> dict[str, str]:
        """Return the environment of the sandbox's commands."""
        settings = self.project.settings.sandbox
        variables = environment.inherited([*settings.pass_env, *let_through])
        homes = dict.fromkeys([self.path / self.project.folder, self.path])
        tools = [str(home / folder) for home in homes for folder in TOOL_FOLDERS]
        tools.append(str(programs_folder(self.record)))
        ceilings = (self.record.folder, Path(self.record.folder).parent, self.scratch.parent)
        variables |= {
            "PATH": os.pathsep.join([*tools, variables.get("PATH", os.defpath)]),
            "TMPDIR": str(self.scratch),
            # From any worktree, Turborepo would keep its cache in the user's checkout.
            "TURBO_CACHE_DIR": str(self.scratch / "turbo"),
            "GIT_CEILING_DIRECTORIES": os.pathsep.join(map(str, ceilings)),
            "VC_SLOT": str(self.slot),
            "VC_PORT": str(self._port),
            orphans.MARK: self.record.folder,
            **git_settings.variables_for_commands(self.record, self.worktree.git_dir),
            **self._trust,
        }
        variables |= {
            name: value.replace("{slot}", str(self.slot)).replace("{port}", str(self._port))
            for name, value in settings.env.items()
        }
        return variables | (self.overlay.variables(variables) if self.overlay else {})

    @cached_property
    def _trust(self) -> dict[str, str]:
        return trust_variables(self.project, self.record)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
