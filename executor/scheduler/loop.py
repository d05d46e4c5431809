"""The executor: reconcile what is there, start what can be started, wait, and again."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from enum import Enum, auto

from executor.backlog import BASELINE_FAILURE, Claim
from executor.cluster.join import join, require_push_access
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
    ONE_RUN = auto()
    DRAINED = auto()
    STOPPED = auto()


class Executor:
    def __init__(
        self, shift: ExecutorContext, scope: Filter, until: Until, after_landing: Callable[[], None]
    ) -> None:
        self._shift, self._project = shift, shift.project
        self._scope, self._until, self._after_landing = scope, until, after_landing
        self._orders = ControlRequests(shift.project)
        self._crew = WorkerPool(shift, self._orders)
        self._chores = MaintenanceTasks(shift)
        self._baseline = Baseline(shift)
        self._pacing = Backoff(patient=until is Until.STOPPED)
        self._wake_lock = WakeLock()
        self._in_hand: Claim | None = None  # claimed at the start, and waiting for the baseline
        self._has_started_one = False
        self._told: str | None = None

    def run(
        self,
        first: FirstClaim | None = None,
        on_start: Callable[[Run | None], None] = lambda _: None,
    ) -> None:
        """Work for as long as was asked. Raises `ExecutorError` if it cannot go on.

        Given `first`, it works on that claim's issue alone. If `first` raises, nothing is recorded.
        """
        preload_shutdown_modules()
        try:
            self._run(first, on_start)
        except Exception:
            self._require_all_in_place()  # then that is the cause, whatever failed
            raise

    def _run(self, first: FirstClaim | None, on_start: Callable[[Run | None], None]) -> None:
        reason, headline = "vc itself failed.", "Cannot go on."
        with alive(self._project), notifying(self._project):
            self._begin(first)
            try:
                on_start(self._in_hand.run if self._in_hand else None)
                with self._orders.listening():
                    reason = headline = self._work()
            except ExecutorError as error:
                reason = str(error)
                raise
            finally:
                self._end(reason, headline)

    def _require_all_in_place(self) -> None:
        try:
            self._project.require_in_place()
            INSTALLATION.check()
        except Moved as moved:
            raise ExecutorError(str(moved)) from moved

    def _begin(self, first: FirstClaim | None) -> None:
        project = self._project
        if hub := self._shift.target.hub:
            require_push_access(hub)
        recover(project)
        with project.session.writing() if first else project.writing() as db:
            caps = project.settings.model_dump(include={"max_cost", "max_daily_cost"})
            join(db, self._shift)
            executors.begin(db, project.executor_id, **caps, **project.registration(db))
            self._in_hand = first(db) if first else None
        if self._in_hand:
            self._scope = Filter(ids=[self._in_hand.issue.id])
            self._orders.purpose = self._in_hand.run.id

    def _work(self) -> str:
        while not self._project.stop.requested:
            self._require_all_in_place()
            signs = self._signs_of_news()
            try:
                if reason_to_end := self._tick():
                    return reason_to_end
            except EndRun as halt:
                self._learn(halt.ending)
            except ENVIRONMENT_FAULTS as fault:
                self._bear(fault)
            self._sleep(signs)
        person = self._orders.stopped_by()
        return f"Stopped by {person}." if person else "Stopped."

    def _tick(self) -> str | None:
        for ending in self._crew.collect():
            if self._baseline.may_be_a_flake(ending):
                self._baseline.in_doubt = True
            else:
                self._learn(ending)
            if ending.outcome in (Outcome.LANDED, Outcome.PARTIAL):
                self._after_landing()
        self._chores.do({*self._crew.run_ids, *([self._in_hand.run.id] if self._in_hand else [])})
        self._start_what_is_in_hand()
        admitted, asked_at = self._admission(), time.monotonic()
        if admitted.at_once > len(self._crew) and (scope := self._scope_after_baseline()):
            if (
                time.monotonic() - asked_at > POLL_SECONDS
            ):  # gates have run, and orders may have come
                admitted = self._admission()
            if self._start_runs(scope, admitted.at_once):
                return None
        if admitted.final:
            return None if self._crew else admitted.reason
        if admitted.reason and has_work(self._project, self._scope):
            self._tell(admitted.reason)
            return None
        return None if self._crew else self._when_idle()

    def _learn(self, ending: RunResult) -> None:
        self._baseline.in_doubt |= ending.cause is Cause.ENVIRONMENT and not ending.passes
        if self._pacing.patient and went_red(ending):  # it has worked, so it may work again
            ending = replace(ending, passes=True)
        self._pacing.record(ending)

    def _bear(self, fault: Exception) -> None:
        landing_will_wait = self._crew and isinstance(fault, UnreadableFile)
        holder_may_wake = self._pacing.patient and isinstance(fault, LockHeld)
        if not (landing_will_wait or holder_may_wake or isinstance(fault, Unreachable)):
            self._learn(result_of_fault(fault))
        if str(fault) != self._told:  # announced only: the database may be what failed
            self._told = str(fault)
            self._project.publish(self._project.event(EventKind.WAITING, self._told))

    def _admission(self) -> Admission:
        if self._until is Until.ONE_RUN and self._has_started_one:
            return Admission(0, "Made one run.", final=True)
        self._orders.poll()  # new work can wake us before a pause that came first is heard
        if person := self._orders.finish_asked_by():
            return Admission(0, f"Stopped by {person}, after the runs under way.", final=True)
        admitted = admission(self._shift, self._pacing)
        if (person := self._orders.paused_by()) and not admitted.final:
            return Admission(0, f"Paused by {person}. `vc resume` carries on.")
        return admitted

    def _scope_after_baseline(self) -> Filter | None:
        if not has_work(self._project, self._scope) and not self._baseline.is_unsettled():
            return None
        if not self._baseline.failure:
            self._wake_lock.hold()
        self._baseline.check()
        return self._baseline.narrow(self._scope)

    def _start_runs(self, scope: Filter, at_once: int) -> bool:
        if hub := self._shift.target.hub:  # no agent is paid while the remote refuses every push
            hub.require_recovery()
        before = len(self._crew)
        for _ in range(before, min(at_once, 1) if self._until is Until.ONE_RUN else at_once):
            self._project.stop.check()
            if not (claimed := claim_one(self._shift, scope)):
                break
            self._start(claimed)
        return len(self._crew) > before

    def _start(self, claim: Claim) -> None:
        self._wake_lock.hold()
        self._crew.start(claim)
        self._has_started_one, self._told = True, None

    def _start_what_is_in_hand(self) -> None:
        if self._in_hand:
            self._wake_lock.hold()
            self._baseline.check()
            self._start(self._in_hand)
            self._in_hand = None

    def _when_idle(self) -> str | None:
        if self._baseline.passes_after_all():
            return self._tick()
        self._wake_lock.release()
        if self._until is Until.DRAINED and others_are_running(self._project, self._scope):
            self._tell("Waiting for the other machines, whose runs may yet leave work to take.")
        elif failure := self._baseline.failure:
            red = f"{self._shift.target.name} is red, and nothing that vc may take would mend it"
            words = f"{red}. Commit a fix, or see `bd list --all --label {BASELINE_FAILURE}`."
            if self._until is not Until.STOPPED:
                raise ExecutorError(f"{words}\n{failure.explanation}")
            self._tell(f"{words} {failure.headline}.")
        elif self._until is Until.STOPPED and not is_exhausted(self._project, self._scope):
            self._tell("Waiting for new work. Ctrl+C or `vc stop` ends it.")
        else:
            return "Nothing is left that vc may take."
        return None

    def _sleep(self, signs: object) -> None:
        """Until a run ends, the tracker or the orders change, or it is time to look at git."""
        deadline = time.monotonic() + self._project.settings.poll_interval
        while time.monotonic() < deadline and not self._project.stop.requested:
            if self._crew.one_ends_within(POLL_SECONDS) or self._signs_of_news() != signs:
                return

    def _signs_of_news(self) -> object:
        file = self._project.session.workspace.issue_file
        rings = self._crew.has_room and self._project.tracker_bell.rings
        return os.path.exists(file) and os.stat(file).st_ctime_ns, self._orders.heard, rings

    def _end(self, reason: str, headline: str) -> None:
        with ExitStack() as last_first:  # so that each step is taken even if an earlier one fails
            last_first.callback(self._say_farewell, reason, headline)
            last_first.callback(self._chores.finish)
            last_first.callback(self._sign_off, reason)
            last_first.callback(self._wake_lock.release)
            last_first.callback(self._crew.shutdown)
            if self._in_hand:
                was_stopped = self._project.stop.requested
                ending = STOPPED if was_stopped else interrupted(Cause.ENVIRONMENT, reason)
                finish_run(self._project, self._in_hand.run.id, ending)

    def _sign_off(self, reason: str) -> None:
        with self._project.writing() as db:
            executors.end(db, self._project.executor_id, reason)

    def _say_farewell(self, reason: str, headline: str) -> None:
        self._project.log_event(
            EventKind.STOPPED, exit_summary(self._shift, self._scope, headline), reason=reason
        )

    def _tell(self, why: str) -> None:
        if why != self._told:
            self._told = why
            self._project.log_event(EventKind.WAITING, why)
