"""Work out an issue's `History` from its events and the revisions of its body."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from executor.forge.model import Action, History


class Event(NamedTuple):
    kind: Literal["labelled", "renamed", "reopened"]
    action: Action


def since_label(events: Sequence[Event], revisions: Sequence[Action], most_kept: int) -> History:
    """Both lists are oldest first. `revisions` starts with the body as filed, if it has any.

    Times are in whole seconds and revisions are not among the events, so one in the same second as
    the label counts as later. With `most_kept` revisions, the host may have dropped anyone's.
    """
    given = [place for place, event in enumerate(events) if event.kind == "labelled"]
    if not given:
        return History(None, ())
    (_, labelled), *later = events[given[-1] :]
    edits = [it for it in revisions[1:] if it.at >= labelled.at]
    if edits and len(revisions) >= most_kept:
        edits.append(Action(None, edits[0].at))
    edits += [action for kind, action in later if kind == "renamed"]
    reopened = next((action for kind, action in reversed(later) if kind == "reopened"), None)
    return History(labelled, sorted(edits, key=lambda it: it.at), reopened)
