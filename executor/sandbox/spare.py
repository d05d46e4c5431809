"""A sandbox that is set up before its run is claimed, so that the agent need not wait.

It is a sandbox like any other, used once, and only by a run that starts on the very commit that it
was set up for. With no set-up, no command has run in it, so it can be reset to the run's commit.
The run takes its name, so nothing is renamed: a virtual environment could not be.
"""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from threading import Event

from executor.concurrency.cancel import POLL_SECONDS, LinkedCancelToken
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.outcome import STOPPED, EndRun
from executor.project import Project
from executor.sandbox.copying import files_to_copy
from executor.sandbox.lifecycle import free_slot, open_sandbox
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.setup import start_over
from storage.ledger.runs import new_id

FAILED = "The spare sandbox for {commit} failed, so a run there will set up its own.\n{why}"


class Spare:
    """A thread owns the sandbox, and removes it, unless a run takes it over with `open`."""

    def __init__(self, project: Project, commit: str, setup: str, threads: Executor) -> None:
        self.name, self.commit = new_id(), commit
        self.is_claimed = False  # a run has its name, and so its logs
        self._is_discarded, self._asked_for = False, Event()
        stop = LinkedCancelToken(project.stop, lambda: self._is_discarded)
        self._project, self._setup = replace(project, stop=stop), setup
        self._closing = ExitStack()
        self.preparation = threads.submit(self._prepare)

    def discard(self) -> None:
        """Have its set-up ended and its sandbox removed, without waiting for either."""
        self._is_discarded = True

    def serves(self, commit: str) -> bool:
        return commit == self.commit or not self._setup

    @contextmanager
    def open(self, project: Project, commit: str) -> Iterator[Sandbox]:
        """Like `open_sandbox`. If the spare will not do, a new sandbox takes its place."""
        self._asked_for.set()
        while not self.preparation.done():
            if not self.serves(commit) or project.stop.is_cancelled():
                self.discard()
            wait([self.preparation], POLL_SECONDS)
        with ExitStack() as holding, self._closing:
            if (sandbox := self.preparation.result()) and self.serves(commit):
                sandbox.project = project
                if not sandbox.slot:
                    slot = holding.enter_context(free_slot(project))
                    sandbox.slot = sandbox.record.teardown_slot = slot
                if commit == self.commit or start_over(sandbox, commit):
                    yield sandbox
                    return
        project.stop.check()
        with open_sandbox(project, self.name, commit, self._setup) as sandbox:
            yield sandbox

    def _prepare(self) -> Sandbox | None:
        project = self._project
        try:
            if sandbox := self._hold_until_asked_for():
                return sandbox
        except EndRun as end:
            if end.ending != STOPPED:
                return self._give_up(end.ending.detail)
        except (ExecutorError, *ENVIRONMENT_FAULTS) as fault:
            return self._give_up(str(fault))
        if not self.is_claimed:
            remove(Path(project.session.workspace.logs, self.name))
        return None

    def _hold_until_asked_for(self) -> Sandbox | None:
        """Hand the sandbox over, unless it, or a file that was copied into it, has changed."""
        project, setup = self._project, self._setup
        project.stop.check()
        with ExitStack() as closing:
            originals = _originals(project)
            sandbox = closing.enter_context(
                open_sandbox(project, self.name, self.commit, setup, with_slot=bool(setup))
            )
            contents = _contents(sandbox)
            while not self._asked_for.wait(POLL_SECONDS / 2):
                project.stop.check()
            if (originals, contents) != (_originals(project), _contents(sandbox)):
                return None
            self._closing.push(closing.pop_all())
            return sandbox

    def _give_up(self, why: str) -> Sandbox | None:
        self._project.warn(FAILED.format(commit=self.commit[:8], why=why))
        return None


def _originals(project: Project) -> int:
    return _stamp(os.path.join(project.root, path) for path in files_to_copy(project))


def _contents(sandbox: Sandbox) -> int:
    walk = chain.from_iterable(map(os.walk, sandbox.record.own_folders))
    return _stamp(os.path.join(top, name) for top, *names in walk for it in names for name in it)


def _stamp(paths: Iterator[str]) -> int:
    """Not by ctime, which changes whenever uv or pnpm links a cached file into another sandbox."""
    found = map(os.lstat, paths)
    return hash(tuple((it.st_ino, it.st_mode, it.st_size, it.st_mtime_ns) for it in found))
