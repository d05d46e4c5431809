"""The types of link, with their aliases and likely typos."""

from functools import cache

from storage import model
from storage.errors import InvalidInput
from storage.model import BLOCKS, DISCOVERED_FROM, DUPLICATES, PARENT_CHILD, RELATED
from storage.tracker.spelling import closest, squashed

WAITS_FOR = "waits-for"
BLOCKING = (BLOCKS, "conditional-blocks")
ORDERING = (*BLOCKING, WAITS_FOR, PARENT_CHILD)  # the only ones that can hold an issue up
INFORMATIVE = (
    *(RELATED, "relates-to", DISCOVERED_FROM, DUPLICATES, "supersedes", "replies-to", "tracks"),
    *("caused-by", "validates", "attests", "authored-by", "assigned-to", "approved-by"),
    "delegated-from",
)
# Each reads in the direction of its link: "this issue is blocked by that one".
ALIASES = {
    BLOCKS: ("blocked-by", "depends-on", "depends", "requires", "needs", "after", "waits-on"),
    PARENT_CHILD: ("parent", "child-of", "subtask-of", "part-of"),
}
_MEANINGS = {
    squashed(name): kind
    for kind in (*ORDERING, *INFORMATIVE)
    for name in (kind, *ALIASES.get(kind, ()))
}
MIN_LIKENESS = 0.7


def as_typed(spelled: str) -> str:
    """Return the type to store for what the user typed. A custom type is kept, unless it looks like
    a typo that would let work run out of order."""
    if kind := _MEANINGS.get(squashed(spelled)):
        return kind
    if (meant := intended(spelled)) in ORDERING:
        raise InvalidInput(
            f"unknown dependency type {spelled!r}, which would hold nothing up. "
            f"Did you mean {meant}? To make A wait for B: `bd dep add A B`."
        )
    return model.keyword(spelled)


@cache
def intended(stored: str) -> str:
    """Return the type that a stored one most likely stands for, or else itself."""
    name = closest(stored, _MEANINGS, MIN_LIKENESS)
    return _MEANINGS[name] if name else stored
