"""The `Dialect` of PostgreSQL, which searches with tsvector and needs no extension."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from storage.database import Connection, Row

# A tsvector holds 1 MB. Search still finds what lies beyond, as it finds parts of words.
MOST_WORDS, LONGEST_WORD = 5000, 40
_TEXT = 'text COLLATE "C" NOT NULL'


def _create_once(table: str, columns: str, *more: str) -> str:
    return f"""DO $once$ BEGIN
        IF to_regclass(quote_ident(current_schema) || '.{table}') IS NULL THEN
            {"; ".join([f"CREATE TABLE {table} ({columns})", *more])};
        END IF; END $once$"""


_LOG = "INSERT INTO search_log (id) SELECT id FROM {} ON CONFLICT (id) DO UPDATE SET turn = DEFAULT"
START_LOGGING: Sequence[str] = (
    _create_once("search_log", f"turn bigserial UNIQUE, id {_TEXT} PRIMARY KEY"),
    f"""CREATE OR REPLACE FUNCTION search_logging() RETURNS trigger LANGUAGE plpgsql
        SET search_path FROM CURRENT AS $$ BEGIN {_LOG.format("added")}; RETURN NULL; END $$""",
    """CREATE TRIGGER search_logging AFTER INSERT ON issues REFERENCING NEW TABLE AS added
       EXECUTE FUNCTION search_logging()""",
    _LOG.format("issues"),
    "ANALYZE search_log",
)
IS_LOGGING = """SELECT 1 FROM pg_trigger
                WHERE tgrelid = 'issues'::regclass AND tgname = 'search_logging'"""

_VECTOR = " || ".join(
    f"setweight(to_tsvector('search_english', plain[{place}]), '{weight}')"
    for place, weight in enumerate("ABD", start=1)
)
TEXT_TABLES: Sequence[str] = (
    _create_once(
        "search_text",
        f"id {_TEXT} PRIMARY KEY, name {_TEXT}, title {_TEXT}, body {_TEXT}, plain text[]",
        # The built-in `english` drops words such as "not", which FTS5 keeps.
        "CREATE TEXT SEARCH DICTIONARY search_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION search_english (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION search_english "
        "ALTER MAPPING REPLACE simple WITH search_stems",
        f"ALTER TABLE search_text ADD vector tsvector GENERATED ALWAYS AS ({_VECTOR}) STORED",
        "CREATE INDEX ON search_text USING gin (vector)",
    ),
)
_QUERY = "to_tsquery('search_english', :query)"
TEXTS = "search_text t JOIN issues i ON i.id = t.id"
MATCHES = f"t.vector @@ {_QUERY}"
RELEVANCE = f"ts_rank('{{0.05, 0, 0.5, 1}}', t.vector, {_QUERY}, 1) DESC, i.id"  # body, title, name
EACH_WORD = "json_array_elements_text(CAST(:words AS json)) word"

WORD_TABLES: Sequence[str] = (
    _create_once(
        "search_words",
        f"id {_TEXT} PRIMARY KEY, words {_TEXT}, vector tsvector NOT NULL",
        "CREATE INDEX ON search_words USING gin (vector) WITH (gin_pending_list_limit = 256)",
    ),
    _create_once(
        "search_spread",
        f"word {_TEXT}, issues integer NOT NULL",
        "CREATE INDEX ON search_spread USING hash (word)",  # a B-tree limits a word's length
    ),
)


def damage(db: Connection) -> list[str]:
    """Return invalid indexes and broken constraints, as after a restore that was cut short."""
    ours = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema)"
    broken = db.column(
        f"""SELECT relname::text FROM pg_index JOIN pg_class c ON c.oid = indexrelid
            WHERE relnamespace = {ours} AND NOT indisvalid
            UNION SELECT conname FROM pg_constraint
            WHERE connamespace = {ours} AND NOT convalidated"""
    )
    orphan_searches = db.column(
        f"""SELECT format('SELECT %L FROM %s WHERE %I NOT IN (SELECT %I FROM %s)',
                          conname, conrelid::regclass,
                          child.attname, parent.attname, confrelid::regclass)
            FROM pg_constraint
            JOIN pg_attribute child ON (child.attrelid, child.attnum) = (conrelid, conkey[1])
            JOIN pg_attribute parent ON (parent.attrelid, parent.attnum) = (confrelid, confkey[1])
            WHERE connamespace = {ours} AND contype = 'f'"""
    )
    return broken + [key for search in orphan_searches for key in db.column(search)]


@contextmanager
def in_bulk(db: Connection) -> Iterator[None]:
    """Update the statistics afterwards. The indexes stay: dropping one would block readers."""
    yield
    db.run("ANALYZE issues, labels, dependencies")


def store_texts(db: Connection, texts: Mapping[str, Sequence[str]]) -> None:
    db.run("DELETE FROM search_text WHERE id IN :ids", ids=list(texts))
    rows = [(key, *parts, [" ".join(_plain(it)) for it in parts]) for key, parts in texts.items()]
    db.insert("search_text", ("id", "name", "title", "body", "plain"), rows)


def text_query(words: Sequence[tuple[str, bool]]) -> str:
    phrases = ((" <-> ".join(_plain(word)), is_prefix) for word, is_prefix in words)
    return " & ".join(phrase + ":*" * is_prefix for phrase, is_prefix in phrases if phrase)


def take_words(db: Connection, ids: list[str]) -> list[str]:
    return db.column("DELETE FROM search_words WHERE id IN :ids RETURNING words", ids=ids)


def store_words(db: Connection, words: Mapping[str, Sequence[str]]) -> None:
    rows = [(key, " ".join(theirs), _vector(theirs)) for key, theirs in words.items()]
    db.insert("search_words", ("id", "words", "vector"), rows)


def shortlist(db: Connection, weights: Mapping[str, float], size: int) -> list[Row]:
    """Return the best matches by `weights`, since `ts_rank` does not know how rare a word is."""
    return db.rows(
        """SELECT id, words FROM search_words WHERE id IN (
               SELECT w.id
               FROM unnest(CAST(:words AS tsquery[]), CAST(:weights AS real[])) asked (word, weight)
               JOIN search_words w ON w.vector @@ asked.word GROUP BY w.id
               ORDER BY sum(asked.weight * ts_rank(w.vector, asked.word, 1)) DESC, w.id
               LIMIT :size)""",
        words=[word[:LONGEST_WORD] for word in weights],
        weights=list(weights.values()),
        size=size,
    )


def _plain(text: str) -> list[str]:
    """Split into words as FTS5 does. The server would keep accents, and whole paths and URLs."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return [word[:LONGEST_WORD] for word in re.findall(r"[^\W_]+", bare)[:MOST_WORDS]]


def _vector(words: Sequence[str]) -> str:
    places = enumerate(words[:MOST_WORDS], start=1)
    return " ".join(f"{word[:LONGEST_WORD]}:{place}" for place, word in places)
