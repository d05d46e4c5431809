"""Find issues by id. Deleted issues are never returned."""

from collections.abc import Iterable, Sequence

from storage.codec import decode
from storage.database import Connection
from storage.errors import UnknownIssue
from storage.light_typing import Any
from storage.model import Issue

EXISTS = "i.status != 'tombstone'"
_AMONG = "i.id IN :ids ORDER BY i.id"


def select(db: Connection, condition: str, /, **parameters: Any) -> list[Issue]:
    """Return the issues `i` that meet an SQL condition, which may end in ORDER BY and LIMIT."""
    sql = f"SELECT i.line FROM issues i WHERE {EXISTS} AND {condition}"
    return [decode(line) for line in db.column(sql, **parameters)]


def find(db: Connection, issue_id: str) -> Issue | None:
    return next(iter(select(db, "i.id = :id", id=issue_id)), None)


def find_all(db: Connection, ids: Iterable[str]) -> dict[str, Issue]:
    return {issue.id: issue for issue in select(db, _AMONG, ids=list(ids))}


def get(db: Connection, issue_id: str) -> Issue:
    """Return the issue with this id, which may be typed without its prefix or in another case."""
    if issue := find(db, issue_id):
        return issue
    ending = f"-{issue_id.strip().lower()}"
    sql = f"""SELECT i.id FROM issues i WHERE {EXISTS}
              AND substr('-' || lower(i.id), length(i.id) + 2 - :size) = :ending LIMIT 5"""
    matches = db.column(sql, ending=ending, size=len(ending))
    if len(matches) == 1:
        return get(db, matches[0])
    if matches:
        raise UnknownIssue(f"{issue_id!r} could mean {' or '.join(matches)}. Give the whole id.")
    raise UnknownIssue(f"no issue found matching {issue_id!r}. See `bd list --all` for the ids.")


def get_each(db: Connection, ids: Sequence[str]) -> tuple[list[Issue], list[UnknownIssue]]:
    """Return the issues that `get` finds, once each and in order, and the errors for the rest."""
    exact = find_all(db, ids)
    found, failures = {}, []
    for issue_id in ids:
        try:
            issue = exact.get(issue_id) or get(db, issue_id)
            found[issue.id] = issue
        except UnknownIssue as failure:
            failures.append(failure)
    return list(found.values()), failures


def get_all(db: Connection, ids: Sequence[str]) -> list[Issue]:
    issues, failures = get_each(db, ids)
    if failures:
        raise failures[0]
    return issues
