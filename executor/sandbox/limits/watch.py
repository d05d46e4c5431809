"""Kill a command whose processes together pass the limit on memory, or on their number."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from executor.concurrency.cancel import CancelToken, LinkedCancelToken
from executor.configuration.settings import MEGABYTE
from executor.process import running
from executor.process.orphans import INACCESSIBLE
from executor.process.running import Command, Exit, Listener
from executor.sandbox.limits import usage
from executor.sandbox.limits.amounts import Limits
from executor.sandbox.limits.kernel import killed_first

LOOK_EVERY_SECONDS = 0.5
EXCEEDED = "It was ended for {what}. To allow more than {limit}, set `{key}` under [sandbox]."


def run_within(
    limits: Limits, command: Command, stop: CancelToken, listener: Listener | None = None
) -> Exit:
    """Run the command. One that is ended for passing a limit counts as having exited with 1."""
    if not (limits.memory_mb or limits.processes):
        return running.run(command, stop, listener)
    watch = _Watch(limits)
    wrapped = replace(command, argv=killed_first(command.argv, limits))
    stop = LinkedCancelToken(stop, watch.has_run_away)
    ended = running.run(wrapped, stop, listener, on_start=watch.follow)
    if not watch.why:
        return ended
    with command.log.open("a") as log:
        log.write(f"\n{watch.why}\n")
    return replace(ended, status=1, cut=None, runaway=watch.why)


class _Watch:
    def __init__(self, limits: Limits) -> None:
        self.why = ""
        self._limits = limits
        self._looked_at = time.monotonic()

    def follow(self, shim: int) -> None:
        self._shim = psutil.Process(shim)

    def has_run_away(self) -> bool:
        if not self.why and time.monotonic() - self._looked_at >= LOOK_EVERY_SECONDS:
            with suppress(*INACCESSIBLE):
                self._look(self._shim.children(recursive=True))
            self._looked_at = time.monotonic()
        return bool(self.why)

    def _look(self, processes: Sequence[psutil.Process]) -> None:
        self.why = self._too_many(processes) or self._too_large(processes)
        for process in processes if self.why else ():
            with suppress(*INACCESSIBLE):
                process.kill()  # it would go on growing through the grace of a usual stop

    def _too_many(self, processes: Sequence[psutil.Process]) -> str:
        limit = self._limits.processes
        if not limit or (count := sum(map(usage.threads, processes))) <= limit:
            return ""
        what = f"running {count} processes and threads"
        return EXCEEDED.format(what=what, limit=limit, key="max_processes")

    def _too_large(self, processes: Sequence[psutil.Process]) -> str:
        if not (limit := self._limits.memory_mb):
            return ""
        files = usage.tmpfs_bytes(processes)
        for measure in (usage.resident_bytes, usage.held_bytes):  # the slow one only if in doubt
            if (used := (files + sum(map(measure, processes))) // MEGABYTE) <= limit:
                return ""
        what = f"using {used} MB of memory"
        if files > used * MEGABYTE / 2:
            what += ", mostly for files outside its worktree and TMPDIR"
        return EXCEEDED.format(what=what, limit=f"{limit} MB", key="max_memory_mb")
