"""One run's place in the merge queue."""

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

# Our own workers, and a shared database, wake us at once. Anything else is noticed by looking.
LOOK_SECONDS = 0.2


class QueueTicket:
    def __init__(self, project: Project, target: Target, run: Run) -> None:
        self._project, self._target, self._run = project, target, run
        self.entry = Entry(run.id, clone=project.clone)
        self._ahead: list[Entry] = []
        self._looked_at = 0.0

    def await_move(self) -> Move:
        since, told = time.monotonic(), False
        while True:
            self._project.stop.check()
            seen = self._project.queue_bell.rings
            self._look()
            if (move := self._move()).action not in (Action.WAIT, Action.WAIT_FOR_GATES):
                return move
            if move.action is Action.WAIT_FOR_GATES and time.monotonic() - since > 1 and not told:
                told = True
                cause = "Waiting for the gates: --gate-jobs is what holds the workers back."
                self._project.log_event(EventKind.GATE_JOBS, cause, self._run)
            self._evict_the_suspended()
            self._project.queue_bell.wait(seen, LOOK_SECONDS)

    def is_outdated(self) -> bool:
        """Whether a change that this one stands on has gone, so that its gates can be cut short."""
        if time.monotonic() - self._looked_at < LOOK_SECONDS:
            return False
        before = self._ahead
        self._look()
        return self._ahead != before and self._move().action is Action.STACK

    def record(self, stage: Stage, parent: str | None, commit: str | None) -> None:
        if commit and commit != self.entry.commit_id:
            self._target.backend.publish_candidate(self._run, commit)
        self.entry = self.entry._replace(stage=stage, parent=parent, commit_id=commit)
        with self._project.writing() as db:
            queue.update(db, self.entry)
        self._project.queue_bell.notify()

    def _evict_the_suspended(self) -> None:
        """A suspended executor keeps its claims, but not its place. It rejoins on waking."""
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

    def _look(self) -> None:
        """Join at the back if we are not in it: at first, or after a long freeze got us evicted."""
        with self._project.reading() as db:
            entries = queue.entries(db, self._target.name)
        if all(entry.run_id != self._run.id for entry in entries):
            with self._project.writing() as db:
                require_running(db, self._run)
                queue.join(db, self._run.id, self._target.name)
                queue.update(db, self.entry)
                entries = queue.entries(db, self._target.name)
        self._ahead = list(takewhile(lambda entry: entry.run_id != self._run.id, entries))
        self._looked_at = time.monotonic()


@contextmanager
def join_queue(project: Project, target: Target, run: Run) -> Iterator[QueueTicket]:
    try:
        yield QueueTicket(project, target, run)
    finally:
        with project.writing() as db:
            queue.leave(db, run.id)
        project.queue_bell.notify()
