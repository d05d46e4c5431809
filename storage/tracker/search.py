"""Full-text search."""

import json
import sys

from storage import dialects
from storage.database import Connection, Database
from storage.errors import InvalidInput
from storage.model import Issue, fold
from storage.tracker import change_log, lookup
from storage.tracker.queries import ORDERS, Filter

BODY_FIELDS = (
    *("description", "design", "acceptance_criteria", "notes"),
    *("close_reason", "external_ref"),
)
SHORTEST_PREFIX = 3
_IS_THE_ID = "substr('-' || t.name, length(t.name) + 1 - length(:text)) = '-' || :text"


def update_index(database: Database) -> None:
    change_log.catch_up(database, "text_index", dialects.of(database).TEXT_TABLES, _index)


def search(db: Connection, text: str, keep: Filter, limit: int) -> list[Issue]:
    """Return the issues that have every word, best first; then those with them inside words."""
    ids = matching_ids(db, text, keep, limit)
    issues = lookup.find_all(db, ids)
    return [issues[issue_id] for issue_id in ids]


def matching_ids(db: Connection, text: str, keep: Filter, limit: int) -> list[str]:
    if not (words := fold(text).split()):
        raise InvalidInput("There is nothing to search for. Give a word or an id.")
    dialect = dialects.of(db)
    asked = {"text": " ".join(words), "limit": limit or sys.maxsize}
    query = dialect.text_query([(word, _is_prefix(word)) for word in words])
    ranked = _select(db, keep, dialect.MATCHES, dialect.RELEVANCE, query=query, **asked)
    if 0 < limit == len(ranked):
        return ranked
    inside_words = f"""NOT EXISTS (
        SELECT 1 FROM {dialect.EACH_WORD} WHERE instr(t.name, word.value) = 0
        AND instr(t.title, word.value) = 0 AND instr(t.body, word.value) = 0)
        AND i.id NOT IN :ranked"""
    asked |= {"words": json.dumps(words, ensure_ascii=False), "ranked": ranked}
    partial = _select(db, keep, inside_words, ORDERS["priority"], **asked)
    return [*ranked, *partial][: limit or None]


def _select(
    db: Connection, keep: Filter, match: str, order: str, /, **parameters: object
) -> list[str]:
    condition, filter_parameters = keep.as_sql(db)
    sql = f"""SELECT i.id FROM {dialects.of(db).TEXTS}
              WHERE {match} AND {lookup.EXISTS} AND {condition}
              ORDER BY {_IS_THE_ID} DESC, instr(t.title, :text) = 0, {order} LIMIT :limit"""
    return db.column(sql, **filter_parameters, **parameters)


def _is_prefix(word: str) -> bool:
    return len(word) >= SHORTEST_PREFIX and word[-1].isalnum()


def _index(db: Connection, issues: list[Issue]) -> None:
    dialects.of(db).store_texts(db, {issue.id: _texts(issue) for issue in issues})


def _texts(issue: Issue) -> list[str]:
    comments = (str(comment.get("text", "")) for comment in issue.comments)
    body = "\n".join([*map(issue.text, BODY_FIELDS), *issue.labels, *comments])
    return [fold(text) for text in (issue.id, issue.title, body)]
