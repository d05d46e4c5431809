"""Store issues as table rows. Every write of an issue goes through here."""

from _blake2 import blake2b  # hashlib's own; importing hashlib loads OpenSSL, 5% of a write
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

from storage import times
from storage.codec import TIME_FIELDS, compact, parse
from storage.database import Connection, Row
from storage.light_typing import NamedTuple
from storage.model import PLUMBING_TYPES, Issue, Json, title_key
from storage.tracker.metadata import Edits

ISSUE_COLUMNS = (
    *("id", "status", "priority", "issue_type", "assignee"),
    *(*TIME_FIELDS, "is_work", "title_key"),
    *("place", "unexported", "line", "synced_line"),
)
LABEL_COLUMNS = ("issue_id", "label")
EDGE_COLUMNS = ("issue_id", "depends_on_id", "type", "any_child")
TOPIC = "issues"
BATCH = 5000
# Without statistics, PostgreSQL sorts all the open issues for each claim. Up to here that is cheap.
MOST_WITHOUT_BULK = 100
KEPT_FOR = 90 * times.DAY  # an issue's earlier lines


class Stored(NamedTuple):
    """An issue, its line, and whether the file has that line yet."""

    issue: Issue
    line: str
    unexported: bool
    synced_line: str | None = None
    place: int | None = None


class Layout(NamedTuple):
    """An issue's rows. They take a fraction of the memory of its fields."""

    issue: Row
    labels: Sequence[Row]
    edges: Sequence[Row]


def lay_out(stored: Stored) -> Layout:
    fields = stored.issue.fields
    issue_id = fields["id"]
    edges = {}
    for edge in fields.get("dependencies", ()):
        target, kind = edge["depends_on_id"], edge["type"]
        any_child = kind == "waits-for" and _waits_for_any_child(edge)
        edges[target, kind] = (issue_id, target, kind, int(any_child))
    labels = [(issue_id, label) for label in set(fields["labels"])] if "labels" in fields else []
    return Layout(_issue_row(stored), labels, list(edges.values()))


def insert(db: Connection, batch: Iterable[Stored]) -> None:
    Edits.count += 1
    insert_layouts(db, map(lay_out, batch))


def insert_layouts(db: Connection, layouts: Iterable[Layout]) -> None:
    remaining = iter(layouts)
    while batch := list(islice(remaining, BATCH)):
        db.insert("issues", ISSUE_COLUMNS, [layout.issue for layout in batch])
        db.insert("labels", LABEL_COLUMNS, [row for layout in batch for row in layout.labels])
        db.insert("dependencies", EDGE_COLUMNS, [row for layout in batch for row in layout.edges])
        db.notify(TOPIC)


def in_bulk(db: Connection, coming: int, *, held: int) -> AbstractContextManager[None]:
    """Return a context that speeds up an insert which brings most of the table's rows."""
    if coming <= max(MOST_WITHOUT_BULK, held):
        return nullcontext()
    from storage import dialects

    return dialects.of(db).in_bulk(db)


def replace(db: Connection, batch: Sequence[Stored]) -> None:
    Edits.count += 1
    replace_imported(db, batch)


def replace_imported(db: Connection, batch: Sequence[Stored]) -> None:
    """Like `replace`, for lines from a file, which do not count as this process's edits."""
    places = remove(db, [stored.issue.id for stored in batch])
    insert_layouts(db, (lay_out(it._replace(place=places[it.issue.id])) for it in batch))


def remove(db: Connection, ids: list[str]) -> dict[str, int | None]:
    """Delete these issues' rows to make way for other versions, and return their places."""
    old = db.rows("DELETE FROM issues WHERE id IN :ids RETURNING id, place, line", ids=ids)
    db.run("DELETE FROM labels WHERE issue_id IN :ids", ids=ids)
    db.run("DELETE FROM dependencies WHERE issue_id IN :ids", ids=ids)
    mark_seen(db, (line for _, _, line in old))
    if old and not db.is_shared:  # a shared database uses `jsonl.journal` instead
        _keep_as_past(db, {issue_id: line for issue_id, _, line in old})
    return {issue_id: place for issue_id, place, _ in old}


def _keep_as_past(db: Connection, lines: dict[str, str]) -> None:
    """Journal the lines without comments: those only accumulate, so copies grow quadratically."""
    now = db.now()
    moment = max(now, (db.value("SELECT max(changed_at) FROM past_lines") or 0) + 1)
    past = ((moment, key, compact(parse(line) | {"comments": []})) for key, line in lines.items())
    db.insert("past_lines", ("changed_at", "issue_id", "line"), past)
    db.run("DELETE FROM past_lines WHERE changed_at < :horizon", horizon=now - KEPT_FOR)


def mark_seen(db: Connection, lines: Iterable[str]) -> None:
    new = set(lines)
    db.insert("seen_lines", ["digest"], [(_digest(line),) for line in new - seen_before(db, new)])


def seen_before(db: Connection, lines: Iterable[str]) -> set[str]:
    by_digest = {_digest(line): line for line in lines}
    seen = db.column("SELECT digest FROM seen_lines WHERE digest IN :all", all=list(by_digest))
    return {by_digest[digest] for digest in seen}


def _digest(line: str) -> str:
    return blake2b(line.encode(), digest_size=12).hexdigest()


def _issue_row(stored: Stored) -> Row:
    """Build the `issues` row. Flags are ints, which bind several times faster than booleans."""
    issue, line, unexported, synced_line, place = stored
    field = issue.fields.get
    flagged = field("pinned") or field("ephemeral") or field("wisp")
    return (
        field("id"),
        field("status"),
        field("priority"),
        field("issue_type"),
        str(field("assignee") or ""),
        *[times.parse(text) if text else None for text in map(field, TIME_FIELDS)],
        int(not flagged and field("issue_type") not in PLUMBING_TYPES),
        title_key(str(field("title") or "")),
        place,
        int(unexported),
        line,
        synced_line,
    )


def _waits_for_any_child(edge: Json) -> bool:
    try:
        metadata = parse(str(edge.get("metadata")))
    except ValueError:  # Beads takes metadata that it cannot read as the default gate
        return False
    return metadata.get("gate") == "any-children"
