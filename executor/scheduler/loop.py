"""An executor from start to exit: it registers, ticks and waits in a loop, and shuts down."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from executor.backlog import Claim
from executor.cluster.join import join
from executor.cluster.liveness import alive
from executor.concurrency.cancel import POLL_SECONDS
from executor.concurrency.folder_watch import INSTALLATION, Moved, preload_shutdown_modules
from executor.errors import ExecutorError
from executor.maintenance.recovery import recover
from executor.outcome import STOPPED, Cause, interrupted
from executor.run.context import ExecutorContext
from executor.run.finish import finish_run
from executor.scheduler.claim import has_work
from executor.scheduler.exit_summary import exit_summary
from executor.scheduler.notify import notifying
from executor.scheduler.tick import Scheduler
from executor.scheduler.tick import Until as Until
from storage.database import Connection
from storage.ledger import executors, intents
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.tracker.queries import Filter

FirstClaim = Callable[[Connection], Claim]
FIRST_SYNC_SECONDS = 10.0  # then work starts on what is known, while the sync goes on
IDLE_SYNC_SECONDS = 600.0


class Executor:
    def __init__(
        self, shift: ExecutorContext, scope: Filter, until: Until, after_landing: Callable[[], None]
    ) -> None:
        self._context, self._project = shift, shift.project
        self._until = until
        self._runs_at_last_sync = 0
        self._scheduler = Scheduler(shift, scope, until, after_landing)

    def run(
        self,
        first: FirstClaim | None = None,
        on_start: Callable[[Run | None], None] = lambda _: None,
        syncing: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """Work for as long as `until` says. Raise `ExecutorError` if the executor cannot go on.

        Given `first`, work on that claim's issue alone. If `first` raises, nothing is recorded.
        With a forge, `syncing` serves `Project.syncs` for the length of its block.
        """
        preload_shutdown_modules()
        reason, headline = "vc itself failed.", "Cannot go on."
        with self._reporting_moves(), alive(self._project), notifying(self._project):
            claim = self._register(first)
            try:
                on_start(claim.run if claim else None)
                with self._scheduler.control.listening(), syncing():
                    reason = headline = self._loop()
            except ExecutorError as error:
                reason = str(error)
                raise
            finally:
                self._shut_down(reason, headline)

    def _register(self, first: FirstClaim | None) -> Claim | None:
        """Recover from earlier crashes, then record this executor and make its first claim."""
        project = self._project
        self._context.target.backend.require_push_access()
        recover(project)
        with project.session.writing() if first else project.writing() as db:
            caps = project.settings.model_dump(include={"max_cost", "max_daily_cost"})
            join(db, self._context)
            executors.begin(db, project.executor_id, **caps, **project.registration(db))
            claim = first(db) if first else None
            scope = Filter(ids=[claim.issue.id]) if claim else self._scheduler.scope
            intents.record_scope(db, project.executor_id, scope)
        if claim:
            self._scheduler.keep_to(claim)
        return claim

    def _loop(self) -> str:
        syncs = self._project.syncs
        if syncs.is_served:
            self._sync_first()
        while not self._project.stop.requested:
            self._require_in_place()
            before = self._state()  # taken first, so that no change during the tick is missed
            was_in_step = not syncs.are_pending
            if (exit_reason := self._scheduler.tick()) and self._last_sync_is_done(was_in_step):
                return exit_reason
            self._wait_for_change(before)
        person = self._scheduler.control.stopped_by()
        return f"Stopped by {person}." if person else "Stopped."

    def _sync_first(self) -> None:
        """With no work here, await the whole round: a new issue may have a pull request already."""
        project, scheduler = self._project, self._scheduler
        is_idle = not (scheduler.first_claim or has_work(project, scheduler.scope))
        project.syncs.ask(urgent=self._until is not Until.STOPPED)
        project.syncs.wait(IDLE_SYNC_SECONDS if is_idle else FIRST_SYNC_SECONDS, project.stop)

    def _last_sync_is_done(self, was_in_step: bool) -> bool:
        """Ask for a sync after the last run. A tick must follow it, since it may bring work."""
        if self._runs_at_last_sync != self._scheduler.runs_started:
            self._runs_at_last_sync = self._scheduler.runs_started
            self._project.syncs.ask(urgent=True)
        return was_in_step and not self._project.syncs.are_pending

    def _wait_for_change(self, before: object) -> None:
        """Sleep until a run ends, the tracker or the requests change, or `poll_interval` is up."""
        deadline = time.monotonic() + self._project.settings.poll_interval
        while time.monotonic() < deadline and not self._project.stop.requested:
            if self._scheduler.workers.one_ends_within(POLL_SECONDS) or self._state() != before:
                return

    def _state(self) -> object:
        file = self._project.session.workspace.issue_file
        edited_at = os.path.exists(file) and os.stat(file).st_ctime_ns
        wakeups = self._scheduler.workers.has_room and self._project.tracker_bell.notifications
        spares = self._scheduler.spares
        candidates = spares.follow_the_queue and self._project.queue_bell.notifications
        synced = self._project.syncs.answered
        return edited_at, self._scheduler.control.requests, wakeups, candidates, synced

    def _shut_down(self, reason: str, headline: str) -> None:
        with ExitStack() as last_first:  # so that each step is taken even if an earlier one fails
            last_first.callback(self._log_exit, reason, headline)
            last_first.callback(self._scheduler.maintenance.finish)
            last_first.callback(self._deregister, reason)
            last_first.callback(self._scheduler.wake_lock.release)
            last_first.callback(self._scheduler.spares.shutdown)
            last_first.callback(self._scheduler.workers.shutdown)
            if claim := self._scheduler.first_claim:
                was_stopped = self._project.stop.requested
                result = STOPPED if was_stopped else interrupted(Cause.ENVIRONMENT, reason)
                finish_run(self._project, claim.run.id, result)

    def _deregister(self, reason: str) -> None:
        with self._project.writing() as db:
            executors.end(db, self._project.executor_id, reason)

    def _log_exit(self, reason: str, headline: str) -> None:
        summary = exit_summary(self._context, self._scheduler.scope, headline)
        self._project.log_event(
            EventKind.STOPPED, summary, reason=reason, gave_up=reason != headline
        )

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
