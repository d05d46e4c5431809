"""The merge queue's rules, with no git and no database.

Each change is stacked on those ahead of it, so that all can be gated side by side as the very trees
that the target will have. They land in order. A failure is believed only at the head of the queue,
since further back it may be the fault of a change ahead.

A change in review keeps its place, so that it is gated once, but uses no gate job. Its run can do
nothing else meanwhile. So if it is in the way, those behind overtake it, and it joins again later.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from storage.ledger.queue import Entry, Stage

LEAST_PATIENCE = 10  # seconds; however quick the gates, reviews of like length keep their order


class Action(Enum):
    WAIT = auto()
    WAIT_FOR_GATES = auto()  # changes ahead are using every gate job of this machine
    OVERTAKE = auto()  # take a change in review out of the queue
    STACK = auto()
    GATE = auto()
    LAND = auto()
    GIVE_BACK = auto()  # it failed at the head of the queue, so the failure is its own


class Move(NamedTuple):
    action: Action
    onto: str = ""  # the commit to stack on, or the run to overtake


def next_move(
    ahead: Sequence[Entry],
    own: Entry,
    tip: Callable[[], str],
    gate_jobs: int,
    *,
    is_overdue: bool = False,
) -> Move:
    """Return what a run should do next, given the entries ahead of it.

    Only the head asks for the target's tip, unless it is in review and cannot. The others go by
    the entry in front of them. `is_overdue` says that the run has waited out its `patience`.
    """
    head_is_in_review = bool(ahead) and ahead[0].stage == Stage.IN_REVIEW
    bottom = ahead[0].parent if ahead and not head_is_in_review else tip()
    *parents, onto = bottom, *_tops(ahead)
    for entry, parent in zip(ahead, parents, strict=True):
        if entry.parent != parent:  # it must be stacked and gated again in any case
            is_stuck = entry.stage == Stage.IN_REVIEW
            return Move(Action.OVERTAKE, entry.run_id) if is_stuck else Move(Action.WAIT)
    if onto is None:
        return Move(Action.WAIT)
    if own.parent != onto:
        return Move(Action.STACK, onto)
    if own.stage == Stage.STACKED:
        busy = sum(it.stage == Stage.STACKED and it.clone == own.clone for it in ahead)
        return Move(Action.GATE if busy < gate_jobs else Action.WAIT_FOR_GATES)
    if head_is_in_review and is_overdue:
        return Move(Action.OVERTAKE, ahead[0].run_id)
    if ahead:
        return Move(Action.WAIT)
    return Move(Action.LAND if own.stage == Stage.PASSED else Action.GIVE_BACK)


def patience(length: int, gate_seconds: float, gate_jobs: int) -> float:
    """Return how long finished work waits for the review at the head of a queue of this length.

    Overtaking means gating the whole queue again. Nobody knows when the review will end, but
    waiting for as long as that would take never costs over twice the better choice.
    """
    return max(LEAST_PATIENCE, math.ceil(length / gate_jobs) * gate_seconds)


def _tops(entries: Sequence[Entry]) -> Iterator[str | None]:
    """Yield, for each entry, the commit that the next is to be stacked on.

    A change in conflict adds nothing. Nor does one that failed, once no gate ahead may explain it.
    """
    is_in_doubt = False
    for entry in entries:
        is_left_out = entry.stage == Stage.FAILED and not is_in_doubt
        yield entry.parent if is_left_out else entry.commit_id or entry.parent
        is_in_doubt |= entry.stage == Stage.STACKED
