"""The executor: reconcile what is there, start what can be started, wait, and again."""

import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from enum import Enum, auto

from executor import backlog
from executor.baseline import Baseline
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.farewell import farewell
from executor.following import follow_base
from executor.mission import run_mission
from executor.outcome import Cause, Ending, Halt, Outcome, interrupted
from executor.pacing import Pacing
from executor.planned import close_finished_plans
from executor.recovery import alive, recover
from executor.shift import Shift
from executor.stopping import HEARTBEAT
from storage.errors import UnreadableFile
from storage.ledger import executors
from storage.tracker.queries import Filter

EXPORT_SECONDS = 5.0


class Until(Enum):
    ONE_RUN = auto()
    DRAINED = auto()
    STOPPED = auto()


class Executor:
    def __init__(
        self, shift: Shift, scope: Filter, until: Until, after_landing: Callable[[], None]
    ) -> None:
        self._shift, self._project = shift, shift.project
        self._scope, self._until, self._after_landing = scope, until, after_landing
        self._baseline = Baseline(shift)
        self._pacing = Pacing(patient=until is Until.STOPPED)
        self._running: set[Future[Ending]] = set()
        self._started = 0
        self._exported_at = time.monotonic()
        self._told: str | None = None

    def run(self) -> None:
        """Work for as long as was asked. Raises `ExecutorError` if it cannot go on."""
        project, reason, headline = self._project, "vc itself failed.", "Cannot go on."
        with alive(project):
            try:
                with ThreadPoolExecutor(thread_name_prefix="run") as workers:
                    reason = headline = self._work(workers)
            except ExecutorError as error:
                reason = str(error)
                raise
            finally:
                with project.writing() as db:
                    executors.end(db, project.executor_id, reason)
                self._export()
                project.note("stopped", farewell(self._shift, self._scope, headline), reason=reason)

    def _work(self, workers: ThreadPoolExecutor) -> str:
        try:
            while not self._project.stop.requested:
                news = self._fingerprint()
                if reason := self._tick(workers):
                    return reason
                self._sleep(news)
            return "Stopped."
        finally:
            self._project.stop.requested |= bool(self._running)
            for mission in self._running:
                mission.result()

    def _tick(self, workers: ThreadPoolExecutor) -> str | None:
        """Returns the reason to end, once there is one."""
        try:
            self._collect()
            self._reconcile()
            if self._until is Until.ONE_RUN and self._started:
                return None if self._running else "Made one run."
            if obstacle := self._pacing.reason_to_wait() or self._shift.target.why_it_must_stay():
                self._tell(obstacle)
                return None
            if not self._running:
                self._start_run(workers)
            return None if self._running else self._when_idle()
        except Halt as halt:
            self._learn(halt.ending)
        except ENVIRONMENT_FAULTS as fault:
            if not (self._running and isinstance(fault, UnreadableFile)):  # their landing waits
                self._learn(interrupted(Cause.ENVIRONMENT, str(fault)))
        return None

    def _collect(self) -> None:
        for mission in [mission for mission in self._running if mission.done()]:
            self._running.remove(mission)
            ending = mission.result()
            self._learn(ending)
            if ending.outcome in (Outcome.LANDED, Outcome.PARTIAL):
                self._after_landing()

    def _learn(self, ending: Ending) -> None:
        self._baseline.in_doubt |= ending.cause is Cause.ENVIRONMENT and not ending.passes
        self._pacing.learn(ending)

    def _reconcile(self) -> None:
        self._project.session.refresh()
        recover(self._project)
        follow_base(self._project, self._shift.target)
        close_finished_plans(self._project)
        if time.monotonic() - self._exported_at >= EXPORT_SECONDS:
            self._export()

    def _start_run(self, workers: ThreadPoolExecutor) -> bool:
        project, shift = self._project, self._shift
        if (scope := self._scope_to_claim_in()) is None:
            return False
        project.stop.check()
        with project.writing() as db:
            claimed = backlog.claim_next(
                db, scope, project.executor_id, shift.target.name, shift.agent_name_for
            )
        if claimed:
            run, issue = claimed
            self._running.add(workers.submit(run_mission, shift, run, issue))
            self._started, self._told = self._started + 1, None
        return claimed is not None

    def _scope_to_claim_in(self) -> Filter | None:
        """All that was asked for or, on a red baseline, only what might make it green."""
        with self._project.reading() as db:
            if not backlog.in_order(db, self._scope, limit=1) and not self._baseline.failure:
                return None
        self._baseline.check()
        return self._baseline.narrow(self._scope)

    def _when_idle(self) -> str | None:
        if failure := self._baseline.failure:
            red = f"{self._shift.target.name} is red, and nothing that vc may take would mend it"
            words = f"{red}. Commit a fix, or see `bd list --label {backlog.BASELINE_FAILURE}`."
            if self._until is not Until.STOPPED:
                raise ExecutorError(f"{words}\n{failure.explanation}")
            self._tell(f"{words} {failure.headline}.")
        elif self._until is Until.STOPPED:
            self._tell("Waiting for new work. Ctrl+C stops.")
        else:
            return "Nothing is left that vc may take."
        return None

    def _sleep(self, news: object) -> None:
        """Until a run ends, the tracker changes, or it is time to look at git again."""
        deadline = time.monotonic() + self._project.settings.poll_interval
        while time.monotonic() < deadline and not self._project.stop.requested:
            if not self._running:
                time.sleep(HEARTBEAT)
                if self._fingerprint() != news:
                    return
            elif wait(self._running, HEARTBEAT, FIRST_COMPLETED).done:
                return

    def _fingerprint(self) -> object:
        file = self._project.session.workspace.issue_file
        return os.path.exists(file) and os.stat(file).st_ctime_ns

    def _export(self) -> None:
        self._project.session.flush()
        self._exported_at = time.monotonic()

    def _tell(self, why: str) -> None:
        if why != self._told:
            self._told = why
            self._project.note("waiting", why)
