"""The scheduler's loop. Each tick reconciles, admits, claims and starts runs, and then waits."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from enum import Enum, auto

from executor.backlog import BASELINE_FAILURE, Claim
from executor.cluster.join import join
from executor.cluster.liveness import alive
from executor.concurrency.cancel import POLL_SECONDS
from executor.concurrency.folder_watch import INSTALLATION, Moved, preload_shutdown_modules
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.maintenance.recovery import recover
from executor.maintenance.tasks import MaintenanceTasks
from executor.outcome import (
    STOPPED,
    Cause,
    EndRun,
    Outcome,
    RunResult,
    interrupted,
    result_of_fault,
)
from executor.process.awake import WakeLock
from executor.run.context import ExecutorContext
from executor.run.finish import finish_run
from executor.scheduler.admission import Admission, admission
from executor.scheduler.backoff import Backoff
from executor.scheduler.baseline import Baseline, went_red
from executor.scheduler.claim import claim_one, has_work, is_exhausted, others_are_running
from executor.scheduler.control import ControlRequests
from executor.scheduler.exit_summary import exit_summary
from executor.scheduler.notify import notifying
from executor.scheduler.wait import ChangeWatch
from executor.scheduler.workers import WorkerPool
from storage.database import Connection
from storage.errors import Unreachable, UnreadableFile
from storage.ledger import executors
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.lock_wait import LockHeld
from storage.tracker.queries import Filter

FirstClaim = Callable[[Connection], Claim]


class Until(Enum):
    """When the executor exits."""

    ONE_RUN = auto()
    DRAINED = auto()
    STOPPED = auto()


class Executor:
    """Claims the issues in a scope and runs them on a pool of workers."""

    def __init__(
        self, shift: ExecutorContext, scope: Filter, until: Until, after_landing: Callable[[], None]
    ) -> None:
        self._context, self._project = shift, shift.project
        self._scope, self._until, self._after_landing = scope, until, after_landing
        self._control = ControlRequests(shift.project)
        self._workers = WorkerPool(shift, self._control)
        self._maintenance = MaintenanceTasks(shift)
        self._baseline = Baseline(shift)
        self._backoff = Backoff(patient=until is Until.STOPPED)
        self._wake_lock = WakeLock()
        self._first_claim: Claim | None = None  # made at start-up, and waiting for the baseline
        self._has_started_one = False
        self._last_status: str | None = None

    def run(
        self,
        first: FirstClaim | None = None,
        on_start: Callable[[Run | None], None] = lambda _: None,
    ) -> None:
        """Work for as long as `until` says. Raise `ExecutorError` if the executor cannot go on.

        Given `first`, work on that claim's issue alone. If `first` raises, nothing is recorded.
        """
        preload_shutdown_modules()
        reason, headline = "vc itself failed.", "Cannot go on."
        with self._reporting_moves(), alive(self._project), notifying(self._project):
            self._register(first)
            try:
                on_start(self._first_claim.run if self._first_claim else None)
                with self._control.listening():
                    reason = headline = self._loop()
            except ExecutorError as error:
                reason = str(error)
                raise
            finally:
                self._shut_down(reason, headline)

    def _loop(self) -> str:
        """Tick and wait until there is a reason to exit, and return it."""
        while not self._project.stop.requested:
            self._require_in_place()
            changes = ChangeWatch(self._project, self._control, self._workers)
            try:
                if exit_reason := self._tick():
                    return exit_reason
            except EndRun as end:
                self._record_result(end.ending)
            except ENVIRONMENT_FAULTS as fault:
                self._record_fault(fault)
            changes.wait()
        person = self._control.stopped_by()
        return f"Stopped by {person}." if person else "Stopped."

    def _tick(self) -> str | None:
        """Start every run that may start now. Return the reason to exit, if there is one."""
        self._reconcile()
        self._start_first_claim()
        admitted, admitted_at = self._admit(), time.monotonic()
        if admitted.at_once > len(self._workers) and (scope := self._check_baseline()):
            if time.monotonic() - admitted_at > POLL_SECONDS:  # a pause may have come meanwhile
                admitted = self._admit()
            if self._claim_and_start(scope, admitted.at_once):
                return None
        if admitted.final:
            return None if self._workers else admitted.reason
        if admitted.reason and has_work(self._project, self._scope):
            self._log_waiting(admitted.reason)
            return None
        return None if self._workers else self._when_idle()

    def _reconcile(self) -> None:
        """Collect the runs that have ended, and do the maintenance that is due."""
        for result in self._workers.collect():
            if self._baseline.record_possible_flake(result):
                self._baseline.in_doubt = True
            else:
                self._record_result(result)
            if result.outcome in (Outcome.LANDED, Outcome.PARTIAL):
                self._after_landing()
        not_started = [self._first_claim.run.id] if self._first_claim else []
        self._maintenance.do({*self._workers.run_ids, *not_started})

    def _admit(self) -> Admission:
        if self._until is Until.ONE_RUN and self._has_started_one:
            return Admission(0, "Made one run.", final=True)
        self._control.poll()  # new work can wake us before the listener sees an earlier pause
        if person := self._control.finish_asked_by():
            return Admission(0, f"Stopped by {person}, after the runs under way.", final=True)
        admitted = admission(self._context, self._backoff)
        if (person := self._control.paused_by()) and not admitted.final:
            return Admission(0, f"Paused by {person}. `vc resume` carries on.")
        return admitted

    def _check_baseline(self) -> Filter | None:
        """Return the part of the scope that the baseline allows, or None if there is no work."""
        if not has_work(self._project, self._scope) and not self._baseline.needs_check():
            return None
        if not self._baseline.failure:
            self._wake_lock.hold()
        self._baseline.check()
        return self._baseline.narrow(self._scope)

    def _claim_and_start(self, scope: Filter, at_once: int) -> bool:
        """Claim an issue for each free worker and start its run. Return whether any started."""
        self._context.target.backend.require_recovery()  # pay no agent while pushes are refused
        before = len(self._workers)
        for _ in range(before, min(at_once, 1) if self._until is Until.ONE_RUN else at_once):
            self._project.stop.check()
            if not (claim := claim_one(self._context, scope)):
                break
            self._start(claim)
        return len(self._workers) > before

    def _start_first_claim(self) -> None:
        if self._first_claim:
            self._wake_lock.hold()
            self._baseline.check()
            self._start(self._first_claim)
            self._first_claim = None

    def _start(self, claim: Claim) -> None:
        self._wake_lock.hold()
        self._workers.start(claim)
        self._has_started_one, self._last_status = True, None

    def _when_idle(self) -> str | None:
        """With nothing running or claimable, log what we wait for or return the reason to exit."""
        if self._baseline.passes_after_all():
            return self._tick()
        self._wake_lock.release()
        if self._until is Until.DRAINED and others_are_running(self._project, self._scope):
            self._log_waiting(
                "Waiting for the other machines, whose runs may yet leave work to take."
            )
        elif failure := self._baseline.failure:
            red = f"{self._context.target.name} is red, and nothing that vc may take would fix it"
            message = f"{red}. Commit a fix, or see `bd list --all --label {BASELINE_FAILURE}`."
            if self._until is not Until.STOPPED:
                raise ExecutorError(f"{message}\n{failure.explanation}")
            self._log_waiting(f"{message} {failure.headline}.")
        elif self._until is Until.STOPPED and not is_exhausted(self._project, self._scope):
            self._log_waiting("Waiting for new work. Ctrl+C or `vc stop` ends it.")
        else:
            return "Nothing is left that vc may take."
        return None

    def _log_waiting(self, why: str) -> None:
        if why != self._last_status:
            self._last_status = why
            self._project.log_event(EventKind.WAITING, why)

    # Faults

    def _record_result(self, result: RunResult) -> None:
        self._baseline.in_doubt |= result.cause is Cause.ENVIRONMENT and not result.passes
        if self._backoff.keep_running and went_red(result):  # it has passed, so it may again
            result = replace(result, passes=True)
        self._backoff.record(result)

    def _record_fault(self, fault: Exception) -> None:
        landing_will_wait = self._workers and isinstance(fault, UnreadableFile)
        holder_may_wake = self._backoff.keep_running and isinstance(fault, LockHeld)
        if not (landing_will_wait or holder_may_wake or isinstance(fault, Unreachable)):
            self._record_result(result_of_fault(fault))
        if str(fault) != self._last_status:  # not stored: the database may be what failed
            self._last_status = str(fault)
            self._project.publish(self._project.event(EventKind.WAITING, str(fault)))

    def _require_in_place(self) -> None:
        try:
            self._project.require_in_place()
            INSTALLATION.check()
        except Moved as moved:
            raise ExecutorError(str(moved)) from moved

    @contextmanager
    def _reporting_moves(self) -> Iterator[None]:
        """If the project or vc itself has moved, report that as the cause of whatever failed."""
        try:
            yield
        except Exception:
            self._require_in_place()
            raise

    # Start-up and shutdown

    def _register(self, first: FirstClaim | None) -> None:
        """Recover from earlier crashes, then record this executor and make its first claim."""
        project = self._project
        self._context.target.backend.require_push_access()
        recover(project)
        with project.session.writing() if first else project.writing() as db:
            caps = project.settings.model_dump(include={"max_cost", "max_daily_cost"})
            join(db, self._context)
            executors.begin(db, project.executor_id, **caps, **project.registration(db))
            self._first_claim = first(db) if first else None
        if self._first_claim:
            self._scope = Filter(ids=[self._first_claim.issue.id])
            self._control.first_run_id = self._first_claim.run.id

    def _shut_down(self, reason: str, headline: str) -> None:
        with ExitStack() as last_first:  # so that each step is taken even if an earlier one fails
            last_first.callback(self._log_exit, reason, headline)
            last_first.callback(self._maintenance.finish)
            last_first.callback(self._deregister, reason)
            last_first.callback(self._wake_lock.release)
            last_first.callback(self._workers.shutdown)
            if self._first_claim:
                was_stopped = self._project.stop.requested
                result = STOPPED if was_stopped else interrupted(Cause.ENVIRONMENT, reason)
                finish_run(self._project, self._first_claim.run.id, result)

    def _deregister(self, reason: str) -> None:
        with self._project.writing() as db:
            executors.end(db, self._project.executor_id, reason)

    def _log_exit(self, reason: str, headline: str) -> None:
        summary = exit_summary(self._context, self._scope, headline)
        self._project.log_event(EventKind.STOPPED, summary, reason=reason)
