"""Check that the database agrees with the file, without importing or writing anything."""

from collections import defaultdict

from storage.codec import decode
from storage.database import Connection, Row
from storage.jsonl.reading import numbered_lines, read_line
from storage.tracker import deferrals, rows
from storage.tracker.rows import EDGE_COLUMNS, ISSUE_COLUMNS, LABEL_COLUMNS, Stored


def differences(db: Connection, content: bytes) -> list[str]:
    """Return the ids whose line differs between the database and the file, or is in only one.

    The end of a deferral is no difference: the file's line implies it.
    """
    in_file = {
        issue.id: line
        for number, line in numbered_lines(content, "the file")
        if (issue := read_line(line, "the file", number))
    }
    in_database = {row[0]: row[1] for row in db.stream("SELECT id, line FROM issues")}
    differing = {issue_id for issue_id, _ in in_file.items() ^ in_database.items()}
    ended = {
        it
        for it in differing & in_file.keys() & in_database.keys()
        if deferrals.has_only_ended(decode(in_file[it]), decode(in_database[it]))
    }
    return sorted(differing - ended)


def misindexed(db: Connection) -> list[Stored]:
    """Return the issues whose columns, labels or links disagree with their line."""
    labels = _by_issue(db, "labels", LABEL_COLUMNS)
    edges = _by_issue(db, "dependencies", EDGE_COLUMNS)
    wrong = []
    for row in db.stream(f"SELECT {', '.join(ISSUE_COLUMNS)} FROM issues"):
        issue_id, *_, place, unexported, line, synced_line = row
        stored = Stored(decode(line), line, unexported, synced_line, place)
        right = rows.lay_out(stored)
        found = tuple(row), labels[issue_id], edges[issue_id]
        if found != (right.issue, set(right.labels), set(right.edges)):
            wrong.append(stored)
    return wrong


def _by_issue(db: Connection, table: str, columns: tuple[str, ...]) -> dict[str, set[Row]]:
    grouped: dict[str, set[Row]] = defaultdict(set)
    for row in db.stream(f"SELECT {', '.join(columns)} FROM {table}"):
        grouped[row[0]].add(tuple(row))
    return grouped
