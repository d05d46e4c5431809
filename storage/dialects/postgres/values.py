"""Compile portable statements for psycopg, and load values as SQLite would return them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from psycopg import adapters
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Loader
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

_DIALECT = PGDialect_psycopg(paramstyle="pyformat")  # type: ignore[no-untyped-call]


def bound(sql: str, parameters: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the statement and its parameters in the form that psycopg takes."""
    texts = frozenset(name for name, value in parameters.items() if isinstance(value, str))
    return _compiled(sql, texts), {name: storable(value) for name, value in parameters.items()}


def storable(value: Any) -> Any:
    """Escape NUL, which PostgreSQL's text cannot hold, reversibly and keeping the sort order."""
    if isinstance(value, str):
        return value.replace("\1", "\1\2").replace("\0", "\1\1")
    return list(map(storable, value)) if isinstance(value, list | tuple | set) else value


@lru_cache(maxsize=512)
def _compiled(sql: str, texts: frozenset[str]) -> str:
    sql = sql.replace("instr(", "strpos(")
    # `text` would take a colon within quotes for a parameter.
    sql = re.sub("'[^']*'", lambda quoted: quoted[0].replace(":", r"\:"), sql)
    # A list is one array: SQLAlchemy's expanding IN compares an empty list as integers.
    sql = re.sub(r" NOT IN (:\w+)", r" != ALL(\1)", sql)
    statement = sa.text(re.sub(r" IN (:\w+)", r" = ANY(\1)", sql))
    used = texts.intersection(statement.compile().params)
    statement = statement.bindparams(*(sa.bindparam(name, type_=_Bytewise()) for name in used))
    return str(statement.compile(dialect=_DIALECT))


class _Bytewise(sa.types.UserDefinedType[str]):
    """A text parameter that compares by its bytes, as on SQLite, whatever the server's locale."""

    def bind_expression(self, bindvalue: sa.BindParameter[str]) -> sa.ColumnElement[str]:
        return sa.Grouping(sa.cast(bindvalue, sa.TEXT).collate("C"))


class _Text(Loader):
    """Undoes the escape of `storable`."""

    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text.replace("\1\1", "\0").replace("\1\2", "\1") if "\1" in text else text


class _Number(Loader):
    """Loads the result of sum() or avg() as an int or a float instead of a Decimal."""

    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return float(digits) if b"." in digits else int(digits)


ADAPTERS = AdaptersMap(adapters)
ADAPTERS.register_loader("text", _Text)
ADAPTERS.register_loader("numeric", _Number)
