"""The runs under way, each on a thread of its own."""

import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from executor.backlog import Claim
from executor.outcome import RunResult
from executor.run.context import ExecutorContext
from executor.run.pipeline import execute_run
from executor.scheduler.control import ControlRequests


class WorkerPool:
    def __init__(self, shift: ExecutorContext, orders: ControlRequests) -> None:
        self._shift, self._orders = shift, orders
        self._workers = ThreadPoolExecutor(shift.project.settings.workers, "run")
        self._running: dict[Future[RunResult], str] = {}  # with the run's id

    def __len__(self) -> int:
        return len(self._running)

    @property
    def has_room(self) -> bool:
        return len(self) < self._shift.project.settings.workers

    @property
    def run_ids(self) -> frozenset[str]:
        return frozenset(self._running.values())

    def start(self, claim: Claim) -> None:
        """Each run has a stop of its own, so that a person can end it and no other."""
        shift = self._shift.with_cancel(self._orders.stop_for(claim.run.id))
        self._running[self._workers.submit(execute_run, shift, *claim)] = claim.run.id
        self._orders.runs = self.run_ids

    def collect(self) -> Iterator[RunResult]:
        for mission in [mission for mission in self._running if mission.done()]:
            del self._running[mission]
            yield mission.result()

    def one_ends_within(self, seconds: float) -> bool:
        if self._running:
            return bool(wait(self._running, seconds, FIRST_COMPLETED).done)
        time.sleep(seconds)
        return False

    def shutdown(self) -> None:
        self._shift.project.stop.requested |= bool(self._running)
        self._workers.shutdown()
        for mission in self._running:
            mission.result()
