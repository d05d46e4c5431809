"""One tick of the scheduler: reconcile, admit, claim and start runs."""

import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

from executor.backlog import BASELINE_FAILURE, Claim
from executor.concurrency.cancel import POLL_SECONDS
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.maintenance.tasks import MaintenanceTasks
from executor.outcome import Cause, EndRun, Outcome, RunResult, result_of_fault
from executor.process.awake import WakeLock
from executor.run.context import ExecutorContext
from executor.sandbox.spare import Spare
from executor.scheduler.admission import Admission, admission
from executor.scheduler.backoff import Backoff
from executor.scheduler.baseline import Baseline, went_red
from executor.scheduler.claim import claim_one, has_work, is_exhausted, others_are_running
from executor.scheduler.control import ControlRequests
from executor.scheduler.spares import Spares
from executor.scheduler.workers import WorkerPool
from storage.errors import Unreachable, UnreadableFile
from storage.ledger.events import EventKind
from storage.lock_wait import LockHeld
from storage.tracker.queries import Filter

AWAITING_RUNS = "Waiting for the runs under way."
AWAITING_OTHERS = "Waiting for the other machines, whose runs may yet leave work to take."


class Until(Enum):
    """When the executor exits."""

    ONE_RUN = auto()
    DRAINED = auto()
    STOPPED = auto()


class Scheduler:
    """Claims the issues in a scope and runs them on a pool of workers."""

    def __init__(
        self, shift: ExecutorContext, scope: Filter, until: Until, after_landing: Callable[[], None]
    ) -> None:
        self._context, self._project = shift, shift.project
        self.scope, self._until, self._after_landing = scope, until, after_landing
        self.control = ControlRequests(shift.project)
        self.workers = WorkerPool(shift, self.control)
        self.spares = Spares(shift)
        self.maintenance = MaintenanceTasks(shift)
        self._baseline = Baseline(shift)
        self._backoff = Backoff(patient=until is Until.STOPPED)
        self.wake_lock = WakeLock()
        self.first_claim: Claim | None = None  # made at start-up, and waiting for the baseline
        self.runs_started = 0
        self._last_status: str | None = None

    def keep_to(self, claim: Claim) -> None:
        """Work on this claim's issue alone."""
        self.first_claim, self.scope = claim, Filter(ids=[claim.issue.id])
        self.control.first_run_id = claim.run.id

    def tick(self) -> str | None:
        """Start every run that may start now. Return the reason to exit, if there is one."""
        under_way = self.workers.run_ids
        try:
            return self._schedule()
        except EndRun as end:
            self._record_result(end.ending)
        except ENVIRONMENT_FAULTS as fault:
            self._record_fault(fault)
        finally:
            if self.workers.run_ids != under_way:  # a forge hears of each start and end
                self._project.syncs.ask()
        return None

    def _schedule(self) -> str | None:
        self._reconcile()
        self._start_first_claim()
        admitted, admitted_at = self._admit(), time.monotonic()
        self._provide_spares(admitted)  # they are set up while the baseline is checked
        if admitted.at_once > len(self.workers) and (scope := self._check_baseline()):
            if time.monotonic() - admitted_at > POLL_SECONDS:  # a pause may have come meanwhile
                admitted = self._admit()
            if self._claim_and_start(scope, admitted.at_once):
                if self.spares.are_used:
                    self._provide_spares(self._admit())
                return None
        if admitted.reason and not admitted.final and has_work(self._project, self.scope):
            self._log_waiting(admitted.reason)
        elif not self.workers:
            return admitted.reason if admitted.final else self._when_idle()
        elif self._last_status:  # it no longer holds, and `vc status` would go on giving it
            self._log_waiting(AWAITING_RUNS)
        return None

    def _reconcile(self) -> None:
        """Collect the runs that have ended, and do the maintenance that is due."""
        for result in self.workers.collect():
            if self._baseline.record_possible_flake(result):
                self._baseline.in_doubt = True
            else:
                self._record_result(result)
            if result.outcome in (Outcome.LANDED, Outcome.PARTIAL):
                self._after_landing()
        not_started = [self.first_claim.run.id] if self.first_claim else []
        self.maintenance.do({*self.workers.run_ids, *not_started})

    def _admit(self) -> Admission:
        if self._until is Until.ONE_RUN and self.runs_started:
            return Admission(0, "Made one run.", final=True)
        self.control.poll()  # new work can wake us before the listener sees an earlier pause
        if person := self.control.finish_asked_by():
            return Admission(0, f"Stopped by {person}, after the runs under way.", final=True)
        admitted = admission(self._context, self._backoff, self.scope)
        if (person := self.control.paused_by()) and not admitted.final:
            return Admission(0, f"Paused by {person}. `vc resume` carries on.")
        return admitted

    def _provide_spares(self, admitted: Admission) -> None:
        """Set up sandboxes for the runs to come, but not on a red target, where none may come."""
        at_once = 0 if self._baseline.failure else self._within_until(admitted.at_once)
        self.spares.provide(self.scope, at_once, self.workers.run_ids)

    def _within_until(self, at_once: int) -> int:
        return min(at_once, 1) if self._until is Until.ONE_RUN else at_once

    def _check_baseline(self) -> Filter | None:
        """Return the part of the scope that the baseline allows, or None if there is no work."""
        if not has_work(self._project, self.scope) and not self._baseline.needs_check():
            return None
        if not self._baseline.failure:
            self.wake_lock.hold()
        self._baseline.check()
        return self._baseline.narrow(self.scope)

    def _claim_and_start(self, scope: Filter, at_once: int) -> bool:
        """Claim an issue for each free worker and start its run. Return whether any started."""
        self._context.target.backend.require_recovery()  # pay no agent while pushes are refused
        before = len(self.workers)
        for _ in range(before, self._within_until(at_once)):
            self._project.stop.check()
            spare = self.spares.for_the_tip()
            # A run frees its issue before we have its result, which may call for a wait or a stop.
            unheld = scope._replace(not_ids=self.workers.issue_ids or None)
            if not (claim := claim_one(self._context, unheld, spare.name if spare else None)):
                break
            self._start(claim, spare)
        return len(self.workers) > before

    def _start_first_claim(self) -> None:
        if self.first_claim:
            self.wake_lock.hold()
            self._baseline.check()
            self._start(self.first_claim)
            self.first_claim = None

    def _start(self, claim: Claim, spare: Spare | None = None) -> None:
        self.wake_lock.hold()
        if spare:
            self.spares.hand_over(spare)
        self.workers.start(claim, spare)
        self.runs_started, self._last_status = self.runs_started + 1, None

    def _when_idle(self) -> str | None:
        """With nothing running or claimable, log what we wait for or return the reason to exit."""
        if self._baseline.passes_after_all():
            return self._schedule()
        self.wake_lock.release()
        if self._until is Until.DRAINED and others_are_running(self._project, self.scope):
            self._log_waiting(AWAITING_OTHERS)
        elif failure := self._baseline.failure:
            red = f"{self._context.target.name} is red, and nothing that vc may take would fix it"
            message = f"{red}. Commit a fix, or see `bd list --all --label {BASELINE_FAILURE}`."
            if self._until is not Until.STOPPED:
                raise ExecutorError(f"{message}\n{failure.explanation}")
            self._log_waiting(f"{message} {failure.headline}.")
        elif self._until is Until.STOPPED and not is_exhausted(self._project, self.scope):
            self._log_waiting("Waiting for new work. Ctrl+C or `vc stop` ends it.")
        else:
            return "Nothing is left that vc may take."
        return None

    def _log_waiting(self, why: str) -> None:
        if why != self._last_status:
            self._last_status = why
            self._project.log_event(EventKind.WAITING, why)

    def _record_result(self, result: RunResult) -> None:
        self._baseline.in_doubt |= result.cause is Cause.ENVIRONMENT and not result.passes
        if self._backoff.keep_running and went_red(result):  # it has passed, so it may again
            result = replace(result, passes=True)
        self._backoff.record(result)

    def _record_fault(self, fault: Exception) -> None:
        landing_will_wait = self.workers and isinstance(fault, UnreadableFile)
        holder_may_wake = self._backoff.keep_running and isinstance(fault, LockHeld)
        if not (landing_will_wait or holder_may_wake or isinstance(fault, Unreachable)):
            self._record_result(result_of_fault(fault))
        if str(fault) != self._last_status:
            self._last_status = str(fault)
            self._project.publish_unstored(EventKind.WAITING, str(fault))
