"""The labels that keep the executor away from an issue, whatever their case and separators."""

from collections.abc import Iterable

from storage.tracker.spelling import closest, squashed

NO_AUTO_CLAIM = "no-auto-claim"
NEEDS_HUMAN = "needs-human"
HUMAN = "human"  # Beads' own
HOLDING = (NO_AUTO_CLAIM, NEEDS_HUMAN, HUMAN)
AUTO_CLAIM = "auto-claim"  # lifts an ancestor's `no-auto-claim` from the issue that has it

_HOLDING = {squashed(label): label for label in HOLDING}
_LOOKALIKES = """
    hold onhold held blocked deferred paused pinned wip manual skip stop noauto noclaim noagent noai
    donotclaim dontclaim donotstart donottouch donotwork humanonly humanreview humanrequired
    wontfix wontdo later someday icebox parked waiting draft notready novc donotrun
""".split()  # noqa: SIM905
MIN_LIKENESS = 0.8


def meaning_of(label: str) -> str | None:
    """Return the hold label that this is a spelling of, if any."""
    return _HOLDING.get(squashed(label))


def without(labels: Iterable[str], *unwanted: str) -> set[str]:
    """Return the labels, less every spelling of the unwanted ones."""
    return {label for label in labels if meaning_of(label) not in unwanted}


def mistaken_for(label: str) -> str | None:
    """Return the hold label that was probably meant, if this one only looks like a hold."""
    if squashed(label) in (*_HOLDING, squashed(AUTO_CLAIM)):
        return None
    if squashed(label) in _LOOKALIKES:
        return NO_AUTO_CLAIM
    return _HOLDING.get(closest(label, _HOLDING, MIN_LIKENESS) or "")
