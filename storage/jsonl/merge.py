"""Three-way merge of one issue, field by field. The result is the same from either side."""

import hashlib
import json
from collections.abc import Callable, Hashable
from typing import Any

from storage import times
from storage.codec import encode
from storage.model import CLOSED, DEFERRED, STATUS_FIELDS, TOMBSTONE, Issue, Json

AUTHOR = "bd merge"
SETS = ("labels", "dependencies", "comments")
# Programs derive or reset these, so a disagreement about one loses nothing that anybody wrote.
BOOKKEEPING = (
    *("_type", "content_hash", "dependency_count", "dependent_count", "comment_count"),
    *("created_at", "updated_at", "closed_at"),
)


def merge_issue(base: Issue | None, ours: Issue, theirs: Issue) -> Issue:
    """Merge two versions. A change on one side is taken; in a conflict the later side wins, and a
    comment keeps the other value. A result that equals one side is that same object."""
    earlier, later = sorted((ours, theirs), key=lambda side: (side.updated_at, encode(side)))
    old = base or Issue({})
    fields, notes = _merge_fields(old, later, earlier)
    merged = Issue(fields).changed(
        updated_at=later.text("updated_at"),
        labels=sorted(_merge_set(old.labels, later.labels, earlier.labels, key=str)),
        dependencies=_merge_set(
            old.dependencies, later.dependencies, earlier.dependencies, key=_edge_key
        ),
        comments=all_comments(later.comments, earlier.comments, notes),
    )
    for side in (later, earlier):
        if is_same(side, merged):
            return side
    # Newer than both sides, so that checking out either of them sets nothing back.
    return merged.changed(updated_at=times.format_utc(later.updated_at + 1))


def is_same(one: Issue, other: Issue) -> bool:
    """Whether the two differ at most in empty fields and the order of their labels."""
    first, second = (non_empty(it.fields | {"labels": sorted(it.labels)}) for it in (one, other))
    return first == second


def superseding(winner: Issue, loser: Issue, *, with_removals: bool = False) -> Issue:
    """Return the winner, with comments that keep the loser's other values. `with_removals`, they
    also name what the loser lacks."""
    loser_fields = {name: value for name, value in loser.fields.items() if name != "comments"}
    for name in ("labels", "dependencies"):
        kept = winner.fields.get(name, [])
        loser_fields[name] = [member for member in loser_fields.get(name, []) if member not in kept]
    removals = _removals(winner, loser) if with_removals else {}
    notes = _comments_on_lost(loser, non_empty(loser_fields) | removals, winner.fields)
    return winner.changed(comments=all_comments(winner.comments, loser.comments, notes))


def all_comments(first: list[Json], *others: list[Json]) -> list[Json]:
    """Return the union of the comments. Ids are ignored, since each database counted its own."""
    present = set(map(_comment_key, first))
    added = {key: c for some in others for c in some if (key := _comment_key(c)) not in present}
    return sorted([*first, *added.values()], key=_comment_key) if added else first


def remark(issue: Issue, text: str, moment: str) -> Json:
    """Make a comment by `bd merge` that is identical in every clone."""
    digest = hashlib.blake2b(ascii((issue.id, moment, text)).encode(), digest_size=16).hexdigest()
    return {
        "id": digest,
        "issue_id": issue.id,
        "author": AUTHOR,
        "text": text,
        "created_at": moment,
    }


def _removals(winner: Issue, loser: Issue) -> Json:
    emptied = winner.fields.keys() - non_empty(loser.fields).keys() - {*SETS, *STATUS_FIELDS}
    labels = [it for it in winner.labels if it not in loser.labels]
    kept = set(map(_edge_key, loser.dependencies))
    edges = [it for it in winner.dependencies if _edge_key(it) not in kept]
    return {
        **dict.fromkeys(sorted(emptied), ""),
        "no label": ", ".join(labels),
        "no dependency": ", ".join(f"{it['depends_on_id']} ({it['type']})" for it in edges),
    }


def _merge_fields(old: Issue, later: Issue, earlier: Issue) -> tuple[Json, list[Json]]:
    names = dict.fromkeys([*later.fields, *earlier.fields])
    state = (*STATUS_FIELDS, *_end_of_deferral(old))
    groups = [(name,) for name in names if name not in (*state, *SETS)]
    fields: Json = {}
    notes = []
    for group in (*groups, state):
        winner, loser = later, earlier
        if group is state and _status_rank(earlier, old) > _status_rank(later, old):
            winner, loser = earlier, later
        was, won, lost = (_part(side, group) for side in (old, winner, loser))
        if non_empty(won) == non_empty(was) != non_empty(lost):
            won = lost
        elif non_empty(lost) != non_empty(was):
            notes += _comments_on_lost(loser, lost or dict.fromkeys(was, ""), won)
        fields |= won
    return fields, notes


def _end_of_deferral(old: Issue) -> tuple[str, ...]:
    """A deferred issue's date is part of its status, so that a new date beats the old one's end."""
    return ("defer_until",) if old.status == DEFERRED else ()


def _status_rank(side: Issue, old: Issue) -> tuple[bool, bool]:
    """A new status beats a reworded close reason, and a close beats any status but a deletion."""
    names = ("status", "closed_at", *_end_of_deferral(old))
    moved = any(side.text(name) != old.text(name) for name in names)
    return moved, moved and side.status in (CLOSED, TOMBSTONE)


def _part(issue: Issue, names: tuple[str, ...]) -> Json:
    return {name: issue.fields[name] for name in names if name in issue.fields}


def non_empty(fields: Json) -> Json:
    """Drop empty fields, which some versions of Beads write and others leave out."""
    return {name: value for name, value in fields.items() if value not in ("", [])}


def _merge_set(
    base: list[Any], later: list[Any], earlier: list[Any], key: Callable[[Any], Hashable]
) -> list[Any]:
    was, won, lost = ({key(member): member for member in side} for side in (base, later, earlier))
    removed = was.keys() - (won.keys() & lost.keys())
    changed = {name: member for name, member in lost.items() if won.get(name) == was.get(name)}
    return [member for name, member in (won | changed).items() if name not in removed]


def _edge_key(edge: Json) -> Hashable:
    return edge["depends_on_id"], edge["type"]


def _comment_key(comment: Json) -> tuple[str, ...]:
    return tuple(str(comment.get(name, "")) for name in ("created_at", "author", "text"))


def _comments_on_lost(loser: Issue, lost: Json, won: Json) -> list[Json]:
    values = [
        f"{name}: {_format_value(value)}"
        for name, value in lost.items()
        if value != won.get(name, "") and name not in BOOKKEEPING
    ]
    text = "\n".join(["Two versions of this issue disagreed. The other one had:", *values])
    return [remark(loser, text, loser.text("updated_at"))] if values else []


def _format_value(value: object) -> str:
    return (value or "(empty)") if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
