"""A change makes its way through the merge queue."""

from collections.abc import Callable, Sequence

from executor.gates.runner import Outdated
from executor.landing.hub import Rejected
from executor.landing.place import Place, place_in_queue
from executor.landing.queue import Action
from executor.landing.upkeep import keep_on_base
from executor.outcome import Cause, Ending, Halt
from executor.steps.commit import stack
from executor.steps.job import Job, Setback
from executor.steps.land import land
from executor.steps.trespass import minding_the_target
from executor.steps.verify import pass_gates
from storage.ledger.queue import Stage

Checks = Sequence[Callable[[], None]]


def land_in_turn(job: Job, change: str, *, after_gates: Checks) -> Ending:
    """Land the change, or raise the setback that it met on the target's real tip."""
    target = job.shift.target
    with place_in_queue(job.project, target, job.run) as place:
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
    trouble: Setback | Halt

    def __init__(self, job: Job, change: str, place: Place, after_gates: Checks) -> None:
        self._job, self._change, self._place = job, change, place
        self._checks = iter(after_gates)
        self._objection: Setback | None = None

    def stack_onto(self, ground: str) -> None:
        self._job.note("stage", "waiting for a gate job", stage="queued")
        try:
            self._place.record(Stage.STACKED, ground, stack(self._job, self._change, ground))
            return
        except Rejected as refusal:  # such as a rule on secrets, or on the size of files
            self.trouble = Setback(Cause.REJECTED, str(refusal))
        except (Setback, Halt) as trouble:
            self.trouble = trouble
        self._place.record(Stage.FAILED, ground, None)

    def gate(self) -> None:
        job, stage = self._job, Stage.PASSED
        try:
            with minding_the_target(job):
                with job.gates.cut_short_when(self._place.is_outdated):
                    pass_gates(job, job.draft)
                self._examine()
        except Outdated:
            return
        except Setback as setback:
            self.trouble, stage = setback, Stage.FAILED
        self._place.record(stage, job.parent, job.draft)

    def _examine(self) -> None:
        """Each check is made once: what it says of the change holds on any parent."""
        if self._objection:
            raise self._objection
        try:
            for check in self._checks:
                check()
        except Setback as objection:
            self._objection = objection
            raise
