"""An open transaction on PostgreSQL."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import psycopg

from storage.database import Connection, Row
from storage.dialects.postgres.link import Link
from storage.dialects.postgres.values import bound, storable

BATCH = 5000


class SharedConnection(Connection):
    is_shared = True
    skip_locked = "FOR UPDATE OF i SKIP LOCKED"

    def __init__(self, link: Link) -> None:
        self._link = link
        self._topics: set[str] = set()

    def _execute(self, sql: str, parameters: Mapping[str, Any]) -> psycopg.Cursor[Any]:
        return self._link.driver.execute(*bound(sql, parameters))

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Insert the rows as JSON, which the server converts to the columns' types (1 to true)."""
        names = ", ".join(columns)
        source = f"json_populate_recordset(NULL::{table}, %s)"
        records = (dict(zip(columns, storable(row), strict=True)) for row in rows)
        while batch := list(islice(records, BATCH)):
            self._link.driver.execute(
                f"INSERT INTO {table} ({names}) SELECT {names} FROM {source}",
                [json.dumps(batch, ensure_ascii=False)],
            )

    def now(self) -> int:
        return int(self.value("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint"))

    def notify(self, topic: str) -> None:
        self._topics.add(topic)

    def schema_version(self) -> int:
        return int(self.value("SELECT version FROM vc_schema")) if self.has("vc_schema") else 0

    def has(self, table: str) -> bool:
        ours = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema AND tablename = :table"
        return bool(self.value(ours, table=table))

    def commit(self) -> None:
        notifications = f"NOTIFY {self._link.channel}, %s;" * len(self._topics)
        self._link.driver.execute(f"{notifications} COMMIT", sorted(self._topics))
