"""Whether an issue was handed to us by someone who may do that, with the text that it has now."""

from collections.abc import Callable
from typing import NamedTuple

from executor.forge.model import Action, ForgeIssue, History
from executor.sync.inbound.fields import TEXT, text_digest
from storage.ledger.forge.mirrors import Hold, Mirror

UNKNOWN = "someone whom the forge does not name"
NO_ACCESS = "It was {done} by {person}, who is not known to have write access. {cure}"
EDITED = "Its text was edited by {person} after {giver} gave it the label. Read it first. {cure}"
CURE = "To hand it over, someone with write access removes the label `{label}` and gives it again."


class Objection(NamedTuple):
    hold: Hold
    why: str


def objection_to(
    remote: ForgeIssue,
    history: History,
    mirror: Mirror | None,
    label: str,
    can_write: Callable[[str], bool],
) -> Objection | None:
    cure, labelled = CURE.format(label=label), history.labelled or Action(None, 0)
    for done, action in (("labelled", labelled), ("reopened", history.reopened)):
        if action and not (action.person and can_write(action.person)):
            why = NO_ACCESS.format(done=done, person=action.person or UNKNOWN, cure=cure)
            return Objection(Hold.UNTRUSTED, why)
    if mirror and mirror.digests.get(TEXT) == text_digest(remote):
        return None
    editors = [edit.person for edit in history.edits]
    if mirror and mirror.labelled_at == labelled.at:
        is_unlisted = len(editors) <= mirror.edits and not history.is_sole_editor
        if is_unlisted or mirror.hold is Hold.EDITED:
            editors.insert(0, None)  # for an edit that the forge does not list, or no longer does
    if others := [person or UNKNOWN for person in editors if person != labelled.person]:
        why = EDITED.format(person=others[-1], giver=labelled.person, cure=cure)
        return Objection(Hold.EDITED, why)
    return None


def why_unlisted(url: str, remote: ForgeIssue | None, label: str) -> Objection | None:
    """Say why a mirrored issue is not among the labelled ones. None: the list was out of date."""
    if not remote or remote.url != url:
        return Objection(Hold.GONE, f"{url} was deleted or moved.")
    if not remote.is_open:
        return Objection(Hold.CLOSED, f"{url} was closed.")
    if label.casefold() not in map(str.casefold, remote.labels):
        return Objection(Hold.UNLABELLED, f"Its label `{label}` was removed. Give it to go on.")
    return None
