"""Full-text search, on SQLite's FTS5."""

import json

from storage.database import Connection, Database
from storage.errors import InvalidInput
from storage.model import Issue
from storage.tracker import change_log, lookup
from storage.tracker.queries import ORDERS, Filter

BODY_FIELDS = (
    *("description", "design", "acceptance_criteria", "notes"),
    *("close_reason", "external_ref"),
)
SHORTEST_PREFIX = 3
_TABLES = (
    """CREATE TABLE IF NOT EXISTS search_entries (
           entry INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)""",
    """CREATE VIRTUAL TABLE IF NOT EXISTS search_text
       USING fts5(name, title, body, tokenize = 'porter unicode61 remove_diacritics 2')""",
)
_RELEVANCE = "bm25(search_text, 20, 10, 1)"  # the weights of name, title and body
_IS_THE_ID = "substr('-' || t.name, -length(:text) - 1) = '-' || :text"


def update_index(database: Database) -> None:
    change_log.catch_up(database, "search_index", _TABLES, _index)


def search(db: Connection, text: str, keep: Filter, limit: int) -> list[Issue]:
    """The issues that have every word, best first; then those that have them inside other words."""
    if not (words := text.casefold().split()):
        raise InvalidInput("There is nothing to search for. Give a word or an id.")
    asked = {"text": " ".join(words), "limit": limit or -1}
    query = " ".join(map(_phrase, words))
    ranked = _select(db, keep, "search_text MATCH :query", _RELEVANCE, query=query, **asked)
    if 0 < limit == len(ranked):
        return ranked
    has_every_word = """NOT EXISTS (SELECT 1 FROM json_each(:words) word WHERE NOT (
        instr(t.name, word.value) OR instr(t.title, word.value) OR instr(t.body, word.value)))"""
    partial = _select(
        db,
        keep,
        f"{has_every_word} AND i.id NOT IN :ranked",
        ORDERS["priority"],
        words=json.dumps(words, ensure_ascii=False),
        ranked=[issue.id for issue in ranked],
        **asked,
    )
    return [*ranked, *partial][: limit or None]


def _select(
    db: Connection, keep: Filter, match: str, order: str, /, **parameters: object
) -> list[Issue]:
    condition, filter_parameters = keep.as_sql()
    ids = db.column(
        f"""SELECT i.id FROM search_text t
            CROSS JOIN search_entries e ON e.entry = t.rowid CROSS JOIN issues i ON i.id = e.id
            WHERE {match} AND {lookup.EXISTS} AND {condition}
            ORDER BY {_IS_THE_ID} DESC, instr(t.title, :text) = 0, {order} LIMIT :limit""",
        **filter_parameters,
        **parameters,
    )
    issues = lookup.find_all(db, ids)
    return [issues[issue_id] for issue_id in ids]


def _phrase(word: str) -> str:
    """Quoted, so that nothing in it is query syntax."""
    quoted = '"' + word.replace('"', '""') + '"'
    return f"{quoted}*" if len(word) >= SHORTEST_PREFIX and word[-1].isalnum() else quoted


def _index(db: Connection, issues: list[Issue]) -> None:
    texts = {issue.id: _texts(issue) for issue in issues}
    ids, theirs = list(texts), "FROM search_entries WHERE id IN :ids"
    db.run(f"DELETE FROM search_text WHERE rowid IN (SELECT entry {theirs})", ids=ids)
    db.run(f"DELETE {theirs}", ids=ids)
    db.insert("search_entries", ["id"], [(issue_id,) for issue_id in ids])
    entries = db.rows(f"SELECT entry, id {theirs} ORDER BY entry", ids=ids)
    rows = [(entry, *texts[issue_id]) for entry, issue_id in entries]
    db.insert("search_text", ("rowid", "name", "title", "body"), rows)


def _texts(issue: Issue) -> list[str]:
    comments = (str(comment.get("text", "")) for comment in issue.comments)
    body = "\n".join([*map(issue.text, BODY_FIELDS), *issue.labels, *comments])
    return [text.casefold() for text in (issue.id, issue.title, body)]
