"""One run's position in the merge queue."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile

import psutil

from executor.backlog import require_running
from executor.landing.queue import Action, Move, next_move
from executor.landing.target import Target
from executor.project import Project
from storage.ledger import queue
from storage.ledger.events import EventKind
from storage.ledger.queue import Entry, Stage
from storage.ledger.runs import Run
from storage.lock_wait import holder
from storage.refs import CANDIDATES

# Our own workers, and a shared database, wake us at once. Anything else is noticed by polling.
POLL_SECONDS = 0.2


class QueueTicket:
    def __init__(self, project: Project, target: Target, run: Run) -> None:
        self._project, self._target, self._run = project, target, run
        self.entry = Entry(run.id, clone=project.clone)
        self._ahead: list[Entry] = []
        self._polled_at = 0.0

    def await_move(self) -> Move:
        """Wait until the run has something to do in the queue, and return that."""
        since, reported = time.monotonic(), False
        while True:
            self._project.stop.check()
            seen = self._project.queue_bell.notifications
            self._poll()
            if (move := self._move()).action not in (Action.WAIT, Action.WAIT_FOR_GATES):
                return move
            is_held_back = move.action is Action.WAIT_FOR_GATES and time.monotonic() - since > 1
            if is_held_back and not reported:
                reported = True
                cause = "Waiting for the gates: --gate-jobs is what holds the workers back."
                self._project.log_event(EventKind.GATE_JOBS, cause, self._run)
            self._evict_the_suspended()
            self._project.queue_bell.wait(seen, POLL_SECONDS)

    def is_outdated(self) -> bool:
        """Return whether a change below this one has gone, so that its gates can be cancelled."""
        if time.monotonic() - self._polled_at < POLL_SECONDS:
            return False
        before = self._ahead
        self._poll()
        return self._ahead != before and self._move().action is Action.STACK

    def record(self, stage: Stage, parent: str | None, commit: str | None) -> None:
        """Publish the run's candidate commit, then store its stage for the runs behind it."""
        if commit and commit != self.entry.commit_id:
            self._target.backend.publish({CANDIDATES + self._run.id: commit}, retry=True)
        self.entry = self.entry._replace(stage=stage, parent=parent, commit_id=commit)
        with self._project.writing() as db:
            queue.update(db, self.entry)
        self._project.queue_bell.notify()

    def _evict_the_suspended(self) -> None:
        """Evict the runs of suspended executors. They keep their claims, and rejoin on waking."""
        project = self._project
        with project.reading() as db:
            others = queue.holders(db, other_than=project.executor_id, clone=project.clone)
        for run_id, pid in others:
            if not psutil.pid_exists(pid) or holder(pid).is_suspended:
                with project.writing() as db:
                    queue.leave(db, run_id)

    def _move(self) -> Move:
        target = self._target
        tip = partial(target.fresh_tip, unless=self.entry.parent)
        move = next_move(self._ahead, self.entry, tip, self._project.settings.gate_jobs)
        if move.action is not Action.STACK:
            return move
        is_here = target.backend.fetch_candidate(move.onto, target.base_branch)
        return move if is_here else Move(Action.WAIT)

    def _poll(self) -> None:
        """Read the queue. Join at the back if not in it: at first, or after an eviction."""
        with self._project.reading() as db:
            entries = queue.entries(db, self._target.name)
        if all(entry.run_id != self._run.id for entry in entries):
            with self._project.writing() as db:
                require_running(db, self._run)
                queue.join(db, self._run.id, self._target.name)
                queue.update(db, self.entry)
                entries = queue.entries(db, self._target.name)
        self._ahead = list(takewhile(lambda entry: entry.run_id != self._run.id, entries))
        self._polled_at = time.monotonic()


@contextmanager
def join_queue(project: Project, target: Target, run: Run) -> Iterator[QueueTicket]:
    try:
        yield QueueTicket(project, target, run)
    finally:
        with project.writing() as db:
            queue.leave(db, run.id)
        project.queue_bell.notify()
