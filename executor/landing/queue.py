"""The merge queue's rules, with no git and no database.

Each change is stacked on those ahead of it, so that all can be gated side by side as the very trees
that the target will have. They land in order. A failure is believed only at the head of the queue,
since further back it may be the fault of a change ahead.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from storage.ledger.queue import Entry, Stage


class Action(Enum):
    WAIT = auto()
    WAIT_FOR_GATES = auto()  # changes ahead are using every gate job of this machine
    STACK = auto()
    GATE = auto()
    LAND = auto()
    GIVE_BACK = auto()  # it failed at the head of the queue, so the failure is its own


class Move(NamedTuple):
    action: Action
    onto: str = ""


def next_move(ahead: Sequence[Entry], own: Entry, tip: Callable[[], str], gate_jobs: int) -> Move:
    """Return what a run should do next, given the entries ahead of it.

    Only the head asks for the target's tip. The others go by the entry in front of them.
    """
    if any(second.parent != _top_of(first) for first, second in pairwise(ahead)):
        return Move(Action.WAIT)  # one of those is about to be stacked again
    onto = _top_of(ahead[-1]) if ahead else tip()
    if onto is None:
        return Move(Action.WAIT)
    if own.parent != onto:
        return Move(Action.STACK, onto)
    if own.stage == Stage.STACKED:
        busy = sum(it.stage == Stage.STACKED and it.clone == own.clone for it in ahead)
        return Move(Action.GATE if busy < gate_jobs else Action.WAIT_FOR_GATES)
    if ahead:
        return Move(Action.WAIT)
    return Move(Action.LAND if own.stage == Stage.PASSED else Action.GIVE_BACK)


def _top_of(entry: Entry) -> str | None:
    """Return the commit to stack on. A change in conflict adds nothing, so that is its parent."""
    return entry.commit_id or entry.parent
