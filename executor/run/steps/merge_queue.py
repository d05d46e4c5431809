"""Take a change through the merge queue: stack it, verify it, land it."""

from collections.abc import Callable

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


def land_via_queue(job: RunState, change: str, verify: Verify) -> RunResult:
    """Stack the change on those ahead of it, verify it there, and land it when it is at the head.

    A failure is raised only once it has happened on the target's real tip.
    """
    target = job.shift.target
    with join_queue(job.project, target, job.run) as ticket:
        candidate = _Candidate(job, change, ticket)
        while True:
            move = ticket.await_move()
            if move.action is Action.STACK:
                candidate.stack_onto(move.onto)
            elif move.action is Action.GATE:
                candidate.gate(verify)
            elif move.action is Action.GIVE_BACK:
                keep_on_base(job.project, target)  # the tip may have lacked what the change needs
                if target.tip() == ticket.entry.parent:
                    raise candidate.failure
            elif landed := land(job, job.draft):
                return landed


class _Candidate:
    """A change as it is stacked in the queue, and why it last failed."""

    failure: RepairNeeded | EndRun

    def __init__(self, job: RunState, change: str, ticket: QueueTicket) -> None:
        self._job, self._change, self._ticket = job, change, ticket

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

    def gate(self, verify: Verify) -> None:
        job, stage = self._job, Stage.PASSED
        try:
            with watch_target(job):
                verify(self._ticket.is_outdated)
        except Outdated:
            return
        except RepairNeeded as failure:
            self.failure, stage = failure, Stage.FAILED
        self._ticket.record(stage, job.parent, job.draft)
