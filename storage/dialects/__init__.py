"""What SQLite and PostgreSQL do differently. Every other statement is written once, for both.

Locks and notifications belong to the connection: `storage.database` has SQLite's, since every
command needs them, and `postgres` overrides them. The rest is a `Dialect`, loaded on first use.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from storage.database import Connection, Database, Row


class Dialect(Protocol):
    """The SQL for search, bulk import and integrity checks, as one module for each database."""

    # Make `search_log (turn, id)`, in which each write of an issue gives it the highest `turn`.
    START_LOGGING: Sequence[str]
    IS_LOGGING: str

    TEXT_TABLES: Sequence[str]
    TEXTS: str  # joins each issue `i` to its `t.name`, `t.title` and `t.body`
    MATCHES: str  # whether `t` matches the parameter `query`
    RELEVANCE: str  # the order, best first
    EACH_WORD: str  # a table of `word.value`, from the JSON list in the parameter `words`

    WORD_TABLES: Sequence[str]  # with `search_spread (word, issues)`

    def damage(self, db: Connection) -> list[str]:
        """Return what the database's own integrity checks find."""

    def in_bulk(self, db: Connection) -> AbstractContextManager[None]:
        """Speed up a block that inserts most of the issues."""

    def store_texts(self, db: Connection, texts: Mapping[str, Sequence[str]]) -> None:
        """Set the name, title and body of the issues with these ids."""

    def text_query(self, words: Sequence[tuple[str, bool]]) -> str:
        """Return a query for all these (word, is_prefix) pairs. No word is read as syntax."""

    def take_words(self, db: Connection, ids: list[str]) -> list[str]:
        """Remove what `store_words` stored for these issues, and return it."""

    def store_words(self, db: Connection, words: Mapping[str, Sequence[str]]) -> None: ...

    def shortlist(self, db: Connection, weights: Mapping[str, float], size: int) -> list[Row]:
        """Return the id and the space-separated words of the issues that match best."""


def of(db: Connection | Database) -> Dialect:
    if db.is_shared:
        from storage.dialects.postgres import dialect

        return dialect
    from storage.dialects import sqlite

    return sqlite
