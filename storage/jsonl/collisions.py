"""Separate two different issues that have one id: the older keeps it, the other gets a new one.

The new id depends on the moving issue alone, so every clone arrives at the same one.
"""

import hashlib
from collections.abc import Iterable

from storage import times
from storage.codec import decode, encode, parse
from storage.jsonl.merge import all_comments, remark
from storage.model import Issue, Json, title_key
from storage.tracker.ids import written_prefix

Moves = dict[str, str]  # from the old id to the new

REFERENCES = ("parent", "duplicate_of", "superseded_by", "replies_to")
BLANKED_TITLE = "(deleted)"  # on the tombstones that Beads made from deletions.jsonl


def are_different(one_line: str, other_line: str) -> bool:
    """Whether two lines with one id are different issues: both title and creation time differ.
    Either sign alone misleads, since titles get edited and old importers reset creation times."""
    if one_line == other_line:
        return False
    one, other = decode(one_line), decode(other_line)
    return (
        title_key(one.title) != title_key(other.title)
        and BLANKED_TITLE not in (one.title, other.title)
        and not _created_together(one, other)
        and all("created_at" in map(str.lower, parse(line)) for line in (one_line, other_line))
    )


def plan_moves(pairs: Iterable[tuple[str, str]]) -> tuple[Moves, Moves]:
    """Return the new ids for the first side and the second, given pairs of lines with one id."""
    moves: tuple[Moves, Moves] = {}, {}
    for pair in pairs:
        if are_different(*pair):
            issues = [decode(line) for line in pair]
            younger = int(issues[1].created_at > issues[0].created_at)
            moves[younger][issues[younger].id] = new_id(issues[younger])
    return moves


def prefix_of(issue_id: str) -> str:
    return written_prefix(issue_id) or issue_id


def new_id(issue: Issue) -> str:
    digest = hashlib.blake2b(f"{issue.id} {issue.created_at}".encode(), digest_size=5).hexdigest()
    return f"{prefix_of(issue.id)}-{digest}"


def moved(line: str, moves: Moves) -> str:
    """Return the line with the new ids, its own and those it links to. Prose stays as written."""
    before = decode(line)
    issue = Issue(_renamed(before.fields, ("id", *REFERENCES), moves))
    for name in ("dependencies", "comments"):
        if members := before.fields.get(name):
            renamed = [_renamed(member, ("issue_id", "depends_on_id"), moves) for member in members]
            issue = issue.changed(**{name: renamed})
    if issue.id != before.id:
        text = f"This was {before.id}, until it met another issue with that id."
        note = remark(issue, text, issue.text("created_at"))
        issue = issue.changed(comments=all_comments(issue.comments, [note]))
    return line if issue == before else encode(issue)


def _renamed(fields: Json, names: tuple[str, ...], moves: Moves) -> Json:
    return fields | {name: moves[old] for name in names if (old := str(fields.get(name))) in moves}


def _created_together(one: Issue, other: Issue) -> bool:
    created = one.created_at, other.created_at
    rounded = any(moment % times.SECOND == 0 for moment in created)  # Dolt keeps whole seconds
    return abs(created[0] - created[1]) < (times.SECOND if rounded else 1)
