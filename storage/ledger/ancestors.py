"""Loading issues and all their ancestors, with the holds that each carries.

A link counts as the type that it was meant to have, however that was spelled when it was stored.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from storage import times
from storage.database import Connection
from storage.model import BLOCKS, PARENT_CHILD, PLUMBING_TYPES
from storage.tracker import hold_labels, link_types
from storage.tracker.blocking import STILL_WAITS, unfinished
from storage.tracker.hold_labels import AUTO_CLAIM, NEEDS_HUMAN, NO_AUTO_CLAIM
from storage.tracker.link_types import BLOCKING, WAITS_FOR

# The executor itself left `h` waiting for a person or a merge. That is not a hold, so the
# subtasks that its run filed go ahead. An undo is a hold; a refused manual action changes nothing.
_LEFT_BY_A_RUN = f"""(h.status = 'blocked' AND EXISTS (
    SELECT 1 FROM runs r WHERE r.issue_id = h.id AND coalesce(r.errand, '') != 'undo'
      AND CASE WHEN r.parked
          THEN EXISTS (SELECT 1 FROM labels WHERE issue_id = h.id AND label = '{NEEDS_HUMAN}')
          ELSE r.outcome = 'held' END
      AND NOT EXISTS (
        SELECT 1 FROM runs later WHERE later.issue_id = h.id AND later.attempt > r.attempt
          AND (later.errand IS NULL OR later.outcome IN ('landed', 'partial', 'held')))))"""
_IN_FORCE = "h.status NOT IN ('closed', 'tombstone')"
_MAY_HOLD = f"d.type != '{PARENT_CHILD}' AND {_IN_FORCE}"


class Kind(StrEnum):
    STATUS = auto()
    MARK = auto()  # a label or a flag
    UNTRIAGED = auto()  # `no-auto-claim`, which a person overrides by naming the issue
    WAIT = auto()  # for a date or for other issues, so it ends by itself


class Hold(NamedTuple):
    kind: Kind
    reason: str  # completes "It is ..."
    ancestor: str | None = None  # that it is inherited from


class Lineage:
    """Issues' ancestors and holds, read with three queries a generation in any size of tracker."""

    def __init__(self, db: Connection, ids: Sequence[str]) -> None:
        self.holds: dict[str, list[Hold]] = defaultdict(list)
        self.parents: dict[str, list[str]] = defaultdict(list)
        self.auto_claimed: set[str] = set()
        seen, level = set(ids), list(ids)
        while level:
            self._read_states(db, level)
            self._read_labels(db, level)
            self._read_links(db, level)
            level = list({up for each in level for up in self.parents.get(each, ())} - seen)
            seen.update(level)

    def ancestors(self, issue_id: str) -> Iterator[str]:
        """Yield the ancestors, nearest first and each once, since imported files have cycles."""
        seen, queue = {issue_id}, [issue_id]
        for each in queue:
            for parent in self.parents.get(each, ()):
                if parent not in seen:
                    seen.add(parent)
                    queue.append(parent)
                    yield parent

    def nearest_of(self, holders: Iterable[str]) -> dict[str, str]:
        """Map each issue below one of these to the nearest, in one pass however deep they lie."""
        children = defaultdict(list)
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        nearest: dict[str, str] = {}
        queue = [(holder, holder) for holder in holders]
        for parent, holder in queue:
            for child in children.get(parent, ()):
                if child not in nearest and child != holder:
                    nearest[child] = holder
                    queue.append((child, holder))
        return nearest

    def _read_states(self, db: Connection, ids: list[str]) -> None:
        for issue_id, status, is_stopped, is_flagged, is_deferred in db.stream(
            f"""SELECT h.id, h.status,
                    h.status NOT IN ('open', 'in_progress', 'hooked') AND NOT {_LEFT_BY_A_RUN},
                    NOT h.is_work AND h.issue_type NOT IN {PLUMBING_TYPES},
                    h.defer_until > :now
                FROM issues h WHERE h.id IN :ids AND {_IN_FORCE}""",
            ids=ids,
            now=times.now(),
        ):
            if is_stopped:
                self.holds[issue_id].append(Hold(Kind.STATUS, status))
            if is_flagged:
                self.holds[issue_id].append(Hold(Kind.MARK, "pinned or ephemeral"))
            if is_deferred:
                self.holds[issue_id].append(Hold(Kind.WAIT, "deferred"))

    def _read_labels(self, db: Connection, ids: list[str]) -> None:
        for issue_id, label in db.stream(
            f"""SELECT h.id, l.label FROM issues h JOIN labels l ON l.issue_id = h.id
                WHERE h.id IN :ids AND {_IN_FORCE}
                  AND NOT (l.label = '{NEEDS_HUMAN}' AND {_LEFT_BY_A_RUN})""",
            ids=ids,
        ):
            if label == AUTO_CLAIM:
                self.auto_claimed.add(issue_id)
            elif meant := hold_labels.meaning_of(label):
                kind = Kind.UNTRIAGED if meant == NO_AUTO_CLAIM else Kind.MARK
                self.holds[issue_id].append(Hold(kind, f"labelled {label}"))

    def _read_links(self, db: Connection, ids: list[str]) -> None:
        for issue_id, link_type, target, would_block, would_wait in db.stream(
            f"""SELECT h.id, d.type, target.id,
                    CASE WHEN {_MAY_HOLD} THEN {unfinished("target")} END,
                    CASE WHEN {_MAY_HOLD} AND d.type != '{BLOCKS}' THEN {STILL_WAITS} END
                FROM issues h CROSS JOIN dependencies d CROSS JOIN issues target
                WHERE h.id IN :ids AND d.issue_id = h.id AND target.id = d.depends_on_id""",
            ids=ids,
        ):
            meant = link_types.intended(link_type)
            if meant == PARENT_CHILD:
                self.parents[issue_id].append(target)
            elif (meant in BLOCKING and would_block) or (meant == WAITS_FOR and would_wait):
                self.holds[issue_id].append(Hold(Kind.WAIT, f"waiting for {target}"))
