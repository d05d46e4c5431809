"""The worker pool: each run under way has a thread of its own."""

import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

from executor.backlog import Claim
from executor.outcome import RunResult
from executor.run.context import ExecutorContext
from executor.run.pipeline import execute_run
from executor.sandbox.spare import Spare
from executor.scheduler.control import ControlRequests


class WorkerPool:
    def __init__(self, shift: ExecutorContext, orders: ControlRequests) -> None:
        self._context, self._control = shift, orders
        self._threads = ThreadPoolExecutor(shift.project.settings.workers, "run")
        self._running: dict[Future[RunResult], Claim] = {}

    def __len__(self) -> int:
        return len(self._running)

    @property
    def has_room(self) -> bool:
        return len(self) < self._context.project.settings.workers

    @property
    def run_ids(self) -> frozenset[str]:
        return frozenset(claim.run.id for claim in self._running.values())

    @property
    def issue_ids(self) -> list[str]:
        return [claim.issue.id for claim in self._running.values()]

    def start(self, claim: Claim, spare: Spare | None = None) -> None:
        """Start the run, with its own cancel token so that a person can stop it alone."""
        context = self._context.with_cancel(self._control.stop_for(claim.run.id))
        future = self._threads.submit(execute_run, replace(context, spare=spare), *claim)
        if spare:  # the run may end before it opens its sandbox
            future.add_done_callback(lambda _: spare.discard())
        self._running[future] = claim
        self._control.run_ids = self.run_ids

    def collect(self) -> Iterator[RunResult]:
        """Yield the results of the runs that have ended, and forget those runs."""
        for future in [future for future in self._running if future.done()]:
            del self._running[future]
            yield future.result()

    def one_ends_within(self, seconds: float) -> bool:
        if self._running:
            return bool(wait(self._running, seconds, FIRST_COMPLETED).done)
        time.sleep(seconds)
        return False

    def shutdown(self) -> None:
        """Cancel the runs under way, wait for them, and raise what any of them raised."""
        if self._running:
            self._context.project.stop.requested = True
        self._threads.shutdown()
        for future in self._running:
            future.result()
