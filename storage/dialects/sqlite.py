"""The `Dialect` of SQLite, which searches with FTS5."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from storage.database import Connection, Row

BULK_CACHE_KIB = 64 * 1024

START_LOGGING: Sequence[str] = (
    """CREATE TABLE IF NOT EXISTS search_log (
           turn INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE)""",
    """CREATE TRIGGER search_logging AFTER INSERT ON issues
       BEGIN INSERT OR REPLACE INTO search_log (id) VALUES (new.id); END""",
    "INSERT OR REPLACE INTO search_log (id) SELECT id FROM issues",
)
IS_LOGGING = "SELECT 1 FROM sqlite_master WHERE name = 'search_logging'"

TEXT_TABLES: Sequence[str] = (
    """CREATE TABLE IF NOT EXISTS search_entries (
           entry INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)""",
    """CREATE VIRTUAL TABLE IF NOT EXISTS search_text
       USING fts5(name, title, body, tokenize = 'porter unicode61 remove_diacritics 2')""",
)
TEXTS = """search_text t
    CROSS JOIN search_entries e ON e.entry = t.rowid CROSS JOIN issues i ON i.id = e.id"""
MATCHES = "search_text MATCH :query"
RELEVANCE = "bm25(search_text, 20, 10, 1)"  # the weights of name, title and body
EACH_WORD = "json_each(:words) word"

WORD_TABLES: Sequence[str] = (
    """CREATE TABLE IF NOT EXISTS search_worded (
           entry INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS search_words USING fts5(words, tokenize = 'ascii')",
    """CREATE TABLE IF NOT EXISTS search_spread (word TEXT PRIMARY KEY, issues INTEGER NOT NULL)
       WITHOUT ROWID""",
)


def damage(db: Connection) -> list[str]:
    broken = [line for line in db.column("PRAGMA integrity_check") if line != "ok"]
    return broken + db.column("PRAGMA foreign_key_check")


@contextmanager
def in_bulk(db: Connection) -> Iterator[None]:
    """Drop the indexes and rebuild them afterwards, which is faster than updating them."""
    indexes = db.rows(
        """SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL
           AND tbl_name IN ('issues', 'labels', 'dependencies')"""
    )
    db.run(f"PRAGMA cache_size = -{BULK_CACHE_KIB}")
    for name, _ in indexes:
        db.run(f"DROP INDEX {name}")
    yield  # a failure rolls the transaction back, and the indexes with it
    for _, definition in indexes:
        db.run(definition)


def store_texts(db: Connection, texts: Mapping[str, Sequence[str]]) -> None:
    ids, theirs = list(texts), "FROM search_entries WHERE id IN :ids"
    db.run(f"DELETE FROM search_text WHERE rowid IN (SELECT entry {theirs})", ids=ids)
    db.run(f"DELETE {theirs}", ids=ids)
    rows = [(entry, *texts[it]) for entry, it in _numbered(db, "search_entries", ids)]
    db.insert("search_text", ("rowid", "name", "title", "body"), rows)


def text_query(words: Sequence[tuple[str, bool]]) -> str:
    return " ".join(_quoted(word) + "*" * is_prefix for word, is_prefix in words)


def take_words(db: Connection, ids: list[str]) -> list[str]:
    theirs = "FROM search_words WHERE rowid IN (SELECT entry FROM search_worded WHERE id IN :ids)"
    words = db.column(f"SELECT words {theirs}", ids=ids)
    db.run(f"DELETE {theirs}", ids=ids)
    db.run("DELETE FROM search_worded WHERE id IN :ids", ids=ids)
    return words


def store_words(db: Connection, words: Mapping[str, Sequence[str]]) -> None:
    entries = _numbered(db, "search_worded", list(words))
    db.insert("search_words", ("rowid", "words"), [(n, " ".join(words[it])) for n, it in entries])


def shortlist(db: Connection, weights: Mapping[str, float], size: int) -> list[Row]:
    """Return the best matches. The weights are unused, since FTS5 computes its own."""
    return db.rows(
        """SELECT w.id, found.words FROM (
               SELECT rowid, words FROM search_words WHERE search_words MATCH :query
               ORDER BY rank LIMIT :size) found
           CROSS JOIN search_worded w ON w.entry = found.rowid""",
        query=" OR ".join(map(_quoted, weights)) or '""',
        size=size,
    )


def _numbered(db: Connection, table: str, ids: list[str]) -> list[Row]:
    """Give each id a number, since FTS5 finds a row only by its number."""
    db.insert(table, ["id"], [(issue_id,) for issue_id in ids])
    return db.rows(f"SELECT entry, id FROM {table} WHERE id IN :ids ORDER BY entry", ids=ids)


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'
