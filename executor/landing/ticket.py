"""One run's position in the merge queue."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile

import psutil

from executor.backlog import require_running
from executor.landing.queue import Action, Move, next_move, patience
from executor.landing.target import Target
from executor.project import Project
from storage.ledger import queue, runs
from storage.ledger.events import EventKind
from storage.ledger.queue import Entry, Stage
from storage.ledger.runs import Run
from storage.lock_wait import holder
from storage.refs import CANDIDATES

# Our own workers, and a shared database, wake us at once. Anything else is noticed by polling.
POLL_SECONDS = 0.2
OVERTAKEN = "Others in the merge queue go first. It joins again when its review ends."


class QueueTicket:
    def __init__(self, project: Project, target: Target, run: Run) -> None:
        self._project, self._target, self._run = project, target, run
        self.entry = Entry(run.id, clone=project.clone)
        self.gate_seconds = 0.0  # the longest that its set-up and gates have taken
        self._ahead: list[Entry] = []
        self._length = 0
        self._polled_at = self._head_since = 0.0
        self._tip_under_head: Callable[[], str] = self._tip

    def await_move(self) -> Move:
        """Wait until the run has something to do in the queue, and return that."""
        since, reported = time.monotonic(), False
        while True:
            self._project.stop.check()
            seen = self._project.queue_bell.notifications
            self._poll()
            move = self._move(is_overdue=self._is_overdue(since))
            if move.action is Action.OVERTAKE:
                self._overtake(move.onto)
                continue
            if move.action not in (Action.WAIT, Action.WAIT_FOR_GATES):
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
        return self._ahead != before and self._move().action in (Action.STACK, Action.OVERTAKE)

    def record(self, stage: Stage, parent: str | None, commit: str | None) -> None:
        """Publish the run's candidate commit, then store its stage for the runs behind it."""
        if commit and commit != self.entry.commit_id:
            self._target.backend.publish({CANDIDATES + self._run.id: commit}, retry=True)
        self.entry = self.entry._replace(stage=stage, parent=parent, commit_id=commit)
        with self._project.writing() as db:
            queue.update(db, self.entry)
        self._project.queue_bell.notify()

    def _is_overdue(self, since: float) -> bool:
        """Whether the run has waited out its patience for the one entry that is now at the head."""
        waited = time.monotonic() - max(since, self._head_since)
        return waited > patience(self._length, self.gate_seconds, self._project.settings.gate_jobs)

    def _overtake(self, run_id: str) -> None:
        with self._project.writing() as db:
            overtaken = runs.get(db, run_id) if queue.overtake(db, run_id) else None
        if overtaken:
            self._project.queue_bell.notify()
            self._project.log_event(EventKind.WAITING, OVERTAKEN, overtaken)

    def _evict_the_suspended(self) -> None:
        """Evict the runs of suspended executors. They keep their claims, and rejoin on waking."""
        project = self._project
        with project.reading() as db:
            others = queue.holders(db, other_than=project.executor_id, clone=project.clone)
        for run_id, pid in others:
            if not psutil.pid_exists(pid) or holder(pid).is_suspended:
                with project.writing() as db:
                    queue.leave(db, run_id)

    def _tip(self) -> str:
        return self._target.fresh_tip(unless=[*self._ahead, self.entry][0].parent)

    def _move(self, *, is_overdue: bool = False) -> Move:
        target, gate_jobs = self._target, self._project.settings.gate_jobs
        tip = self._tip_under_head if self._ahead else self._tip
        move = next_move(self._ahead, self.entry, tip, gate_jobs, is_overdue=is_overdue)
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
        ahead = list(takewhile(lambda entry: entry.run_id != self._run.id, entries))
        self._polled_at = time.monotonic()
        if ahead[:1] != self._ahead[:1]:  # git is asked once for each head, not at every poll
            self._head_since, self._tip_under_head = self._polled_at, cache(self._tip)
        self._ahead, self._length = ahead, len(entries)


@contextmanager
def join_queue(project: Project, target: Target, run: Run) -> Iterator[QueueTicket]:
    try:
        yield QueueTicket(project, target, run)
    finally:
        leave_queue(project, run)


def leave_queue(project: Project, run: Run) -> None:
    with project.writing() as db:
        queue.leave(db, run.id)
    project.queue_bell.notify()
