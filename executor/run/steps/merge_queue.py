"""A change makes its way through the merge queue."""

from collections.abc import Callable, Sequence

from executor.gates.runner import Outdated
from executor.landing.queue import Action
from executor.landing.rebase import keep_on_base
from executor.landing.shared_remote import Rejected
from executor.landing.ticket import QueueTicket, join_queue
from executor.outcome import Cause, EndRun, RunResult
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import stack
from executor.run.steps.gates import run_gates
from executor.run.steps.land import land
from executor.run.steps.target_watch import watch_target
from storage.ledger.events import EventKind
from storage.ledger.queue import Stage

Checks = Sequence[Callable[[], None]]


def land_via_queue(job: RunState, change: str, *, after_gates: Checks) -> RunResult:
    """Land the change, or raise the setback that it met on the target's real tip."""
    target = job.shift.target
    with join_queue(job.project, target, job.run) as place:
        candidate = _Candidate(job, change, place, after_gates)
        while True:
            move = place.await_move()
            if move.action is Action.STACK:
                candidate.stack_onto(move.onto)
            elif move.action is Action.GATE:
                candidate.gate()
            elif move.action is Action.GIVE_BACK:
                keep_on_base(job.project, target)  # the tip may have lacked what the change needs
                if target.tip() == place.entry.parent:
                    raise candidate.trouble
            elif landed := land(job, job.draft):
                return landed


class _Candidate:
    trouble: RepairNeeded | EndRun

    def __init__(self, job: RunState, change: str, place: QueueTicket, after_gates: Checks) -> None:
        self._job, self._change, self._place = job, change, place
        self._checks = iter(after_gates)
        self._objection: RepairNeeded | None = None

    def stack_onto(self, ground: str) -> None:
        self._job.log_event(EventKind.STAGE, "waiting for a gate job", stage="queued")
        try:
            self._place.record(Stage.STACKED, ground, stack(self._job, self._change, ground))
            return
        except Rejected as refusal:  # such as a rule on secrets, or on the size of files
            self.trouble = RepairNeeded(Cause.REJECTED, str(refusal))
        except (RepairNeeded, EndRun) as trouble:
            self.trouble = trouble
        self._place.record(Stage.FAILED, ground, None)

    def gate(self) -> None:
        job, stage = self._job, Stage.PASSED
        try:
            with watch_target(job):
                with job.gates.cut_short_when(self._place.is_outdated):
                    run_gates(job, job.draft)
                self._examine()
        except Outdated:
            return
        except RepairNeeded as setback:
            self.trouble, stage = setback, Stage.FAILED
        self._place.record(stage, job.parent, job.draft)

    def _examine(self) -> None:
        """Each check is made once: what it says of the change holds on any parent."""
        if self._objection:
            raise self._objection
        try:
            for check in self._checks:
                check()
        except RepairNeeded as objection:
            self._objection = objection
            raise
