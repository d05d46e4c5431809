"""Lists of issues: filtered, sorted and limited by the database."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from storage.codec import decode
from storage.database import Connection
from storage.light_typing import Any, NamedTuple
from storage.model import Issue, fold, title_key
from storage.tracker import lookup

ORDERS = {
    "priority": "i.priority, i.created_at DESC, i.id",
    "oldest": "i.created_at, i.id",
}
WORK_ORDER = "i.priority, i.created_at, i.id"  # by priority, and then oldest first
ID_ORDER = "i.id"
UNLABELLED = "(no labels)"
# What `count_by` can group by: the value, and the table that it needs.
GROUPINGS = {
    "status": ("i.status", ""),
    "priority": ("'P' || i.priority", ""),
    "type": ("i.issue_type", ""),
    "assignee": ("coalesce(nullif(i.assignee, ''), '(unassigned)')", ""),
    "label": (f"coalesce(g.label, '{UNLABELLED}')", "LEFT JOIN labels g ON g.issue_id = i.id"),
}
is_under = """i.id IN (
    WITH RECURSIVE below (id) AS (
        SELECT issue_id FROM dependencies WHERE type = 'parent-child' AND depends_on_id IN :{}
        UNION
        SELECT d.issue_id FROM below
        JOIN dependencies d ON d.depends_on_id = below.id AND d.type = 'parent-child')
    SELECT id FROM below)""".format
labelled = "i.id IN (SELECT issue_id FROM labels WHERE label = '{}')".format
_LABELLED = "FROM labels l WHERE l.issue_id = i.id AND l.label IN"
_CONDITIONS = {
    "ids": "i.id IN :ids",
    "not_ids": "i.id NOT IN :not_ids",
    "statuses": "i.status IN :statuses",
    "not_statuses": "i.status NOT IN :not_statuses",
    "types": "i.issue_type IN :types",
    "priority": "i.priority = :priority",
    "assignee": "i.assignee = :assignee",
    "title_key": "i.title_key = :title_key",
    "title": "instr(i.title_key, :title) > 0",
    "assignees": "i.assignee IN :assignees",
    "children_of": """i.id IN (
        SELECT issue_id FROM dependencies
        WHERE type = 'parent-child' AND depends_on_id IN :children_of)""",
    "labels": f"(SELECT count(*) {_LABELLED} :labels) = :label_count",
    "any_labels": f"EXISTS (SELECT 1 {_LABELLED} :any_labels)",
    "under": is_under("under"),
}


class Filter(NamedTuple):
    """Which issues to keep. None means any; an empty assignee means unassigned."""

    ids: Sequence[str] | None = None
    statuses: Sequence[str] | None = None
    not_statuses: Sequence[str] | None = None
    types: Sequence[str] | None = None
    priority: int | None = None
    assignee: str | None = None
    title_key: str | None = None
    labels: Sequence[str] | None = None
    any_labels: Sequence[str] | None = None
    under: Sequence[str] | None = None  # descendants of these issues
    children_of: Sequence[str] | None = None
    title: str | None = None  # a part of it, whatever its case and punctuation
    assignees: Sequence[str] | None = None  # any of them
    label_groups: Sequence[Sequence[str]] | None = None  # one label of each group
    not_ids: Sequence[str] | None = None

    def as_sql(self, db: Connection | None = None) -> tuple[str, dict[str, Any]]:
        """With `db`, `any_labels` match in any case, as the labels are spelled by now."""
        given = {name: value for name, value in self._asdict().items() if value is not None}
        if db and self.any_labels:
            groups_of_spellings = spellings(db, "label", self.any_labels)
            given["any_labels"] = [label for group in groups_of_spellings for label in group]
        groups = {f"labels_{n}": it for n, it in enumerate(given.pop("label_groups", ()))}
        conditions = [_CONDITIONS[name] for name in given]
        conditions += (f"EXISTS (SELECT 1 {_LABELLED} :{name})" for name in groups)
        derived = {
            "label_count": len(set(self.labels or ())),
            "title": self.title and title_key(self.title),
        }
        return " AND ".join(conditions) or "TRUE", given | groups | derived


EVERYTHING = Filter()


def matching(
    db: Connection,
    keep: Filter = EVERYTHING,
    *,
    where: str = "TRUE",
    order: str = ORDERS["priority"],
    limit: int | None = None,
    lock: bool = False,
    **parameters: Any,
) -> list[Issue]:
    """Return the issues that pass the filter.

    `where` and `order` are SQL about the issue `i`, and never hold a user's text. `lock` locks the
    rows until the transaction ends, and skips those that others have locked.
    """
    condition, filter_parameters = keep.as_sql(db)
    ending = f"ORDER BY {order}" + (f" LIMIT {limit:d}" if limit else "")
    ending += f" {db.skip_locked}" if lock else ""
    return lookup.select(db, f"{condition} AND {where} {ending}", **filter_parameters, **parameters)


def narrowed(
    db: Connection,
    keep: Filter,
    tests: Sequence[Callable[[Issue], bool]],
    first: tuple[str, int] | None = None,
) -> Filter:
    """Return a filter of the issues that also pass every test.

    It reads all that pass `keep`, unless `first` gives an order and how many are enough.
    """
    if not tests:
        return keep
    condition, parameters = keep.as_sql(db)
    ending, enough = (f"ORDER BY {first[0]}", first[1]) if first else ("", None)
    sql = f"SELECT i.line FROM issues i WHERE {lookup.EXISTS} AND {condition} {ending}"
    issues = (decode(row[0]) for row in db.stream(sql, **parameters))
    passing = (issue.id for issue in issues if all(test(issue) for test in tests))
    return Filter(ids=list(islice(passing, enough)))


def spellings(db: Connection, column: str, words: Sequence[str]) -> list[list[str]]:
    """Return each word with the labels or assignees that differ from it only in case.

    Neither database can be relied on to fold more than ASCII.
    """
    table = {"label": "labels", "assignee": "issues"}[column]
    stored = db.column(f"SELECT DISTINCT {column} FROM {table}") if words else []
    return [[word, *(it for it in stored if fold(it) == fold(word))] for word in words]


def page_of_ids(
    db: Connection, keep: Filter, *, where: str, order: str, rows: range, **parameters: Any
) -> list[str]:
    """Like `matching`, but only the ids, and only these rows of the result."""
    condition, filter_parameters = keep.as_sql(db)
    sql = f"""SELECT i.id FROM issues i WHERE {condition} AND {where}
              ORDER BY {order} LIMIT {len(rows):d} OFFSET {rows.start:d}"""
    return db.column(sql, **filter_parameters, **parameters)


def count(
    db: Connection, keep: Filter = EVERYTHING, *, where: str = "TRUE", **parameters: Any
) -> int:
    condition, filter_parameters = keep.as_sql(db)
    sql = f"SELECT count(*) FROM issues i WHERE {lookup.EXISTS} AND {condition} AND {where}"
    return int(db.value(sql, **filter_parameters, **parameters))


def count_by(db: Connection, grouping: str, keep: Filter = EVERYTHING) -> dict[str, int]:
    value, join = GROUPINGS[grouping]
    condition, parameters = keep.as_sql(db)
    sql = f"""SELECT {value}, count(*) FROM issues i {join}
              WHERE {lookup.EXISTS} AND {condition} GROUP BY 1 ORDER BY 1"""
    return {row[0]: row[1] for row in db.stream(sql, **parameters)}


def ids_starting(db: Connection, start: str) -> list[str]:
    """Return the ids with this prefix that need no quoting, for shell completion."""
    sql = f"""SELECT i.id FROM issues i
              WHERE {lookup.EXISTS} AND substr(i.id, 1, length(:start)) = :start ORDER BY i.id"""
    return [it for it in db.column(sql, start=start) if re.fullmatch(r"[\w.-]+", it)]
