"""Take a change through the merge queue: stack it, gate it, examine it, land it."""

import time
from collections.abc import Callable

from executor import trees
from executor.gates.runner import Outdated
from executor.landing.queue import Action
from executor.landing.rebase import keep_on_base
from executor.landing.shared_remote import Rejected
from executor.landing.ticket import QueueTicket, join_queue
from executor.outcome import Cause, EndRun, RunResult
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import stack
from executor.run.steps.land import land
from executor.run.steps.target_watch import watch_target
from storage.ledger.events import EventKind, RunStage
from storage.ledger.queue import Stage

# Checks `job.draft`, or raises RepairNeeded. Its argument says when the draft has become outdated.
Verify = Callable[[Callable[[], bool]], None]
# Checks a draft that has passed the gates, for what does not depend on its parent. Raises likewise.
Examine = Callable[[], None]


class NeedsAPerson(Exception):
    """The change was examined, and may not land unattended."""


def land_via_queue(
    job: RunState,
    change: str,
    verify: Verify,
    examine: Examine | None = None,
    confirm: Examine = lambda: None,
) -> RunResult:
    """Stack the change on those ahead of it, verify it there, and land it when it is at the head.

    It is verified on each new parent, and a failure is raised only once it has happened on the
    target's real tip. It is examined once, and confirmed on the parent that it is to land on. An
    objection from either is raised at once.
    """
    target = job.shift.target
    with join_queue(job.project, target, job.run) as ticket:
        candidate = _Candidate(job, change, ticket, verify, examine)
        while True:
            move = ticket.await_move()
            if move.action is Action.STACK:
                candidate.stack_onto(move.onto)
            elif move.action is Action.GATE:
                candidate.check()
            elif move.action is Action.GIVE_BACK:
                keep_on_base(job.project, target)  # the tip may have lacked what the change needs
                if target.tip() == ticket.entry.parent:
                    raise candidate.failure
            else:
                confirm()
                if job.objections:
                    raise NeedsAPerson
                if landed := land(job, job.draft):
                    return landed


class _Candidate:
    """A change as it is stacked in the queue, and why it last failed."""

    failure: RepairNeeded | EndRun

    def __init__(
        self,
        job: RunState,
        change: str,
        ticket: QueueTicket,
        verify: Verify,
        examine: Examine | None,
    ) -> None:
        self._job, self._change, self._ticket = job, change, ticket
        self._verify, self._examine = verify, examine

    def stack_onto(self, parent: str) -> None:
        self._job.log_event(EventKind.STAGE, "waiting for a gate job", stage=RunStage.QUEUED)
        try:
            self._ticket.record(Stage.STACKED, parent, stack(self._job, self._change, parent))
            return
        except Rejected as refusal:  # such as a rule on secrets, or on the size of files
            self.failure = RepairNeeded(Cause.REJECTED, str(refusal))
        except (RepairNeeded, EndRun) as failure:
            self.failure = failure
        self._ticket.record(Stage.FAILED, parent, None)

    def check(self) -> None:
        job, ticket, began = self._job, self._ticket, time.monotonic()
        try:
            with watch_target(job):
                self._verify(ticket.is_outdated)
        except Outdated:
            return
        except RepairNeeded as failure:
            self.failure = failure
            ticket.record(Stage.FAILED, job.parent, job.draft)
            return
        finally:
            ticket.gate_seconds = max(ticket.gate_seconds, time.monotonic() - began)
        self._examine_once()
        ticket.record(Stage.PASSED, job.parent, job.draft)

    def _examine_once(self) -> None:
        job, examine, self._examine = self._job, self._examine, None
        if not examine:
            return
        if job.is_reviewed:
            self._ticket.record(Stage.IN_REVIEW, job.parent, job.draft)
        try:
            with watch_target(job):
                examine()
        except RepairNeeded:
            self._unstack()
            raise
        if job.objections:
            raise NeedsAPerson

    def _unstack(self) -> None:
        """Take the change off those ahead, so that its repair builds only on what has landed."""
        job, change = self._job, self._change
        git, tip = job.project.git, job.shift.target.fresh_tip()
        applies = not trees.replay(git, change, tip).conflicts
        stack(job, change, tip if applies else trees.parent_of(git, change))
