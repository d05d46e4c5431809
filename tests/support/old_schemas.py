"""Statements that turn a database of today into one of an earlier release, on either engine."""

from storage import schema

_ADDED_TO_RUNS = (
    *("revised_at", "change_requests", "withdrawn_at", "withdrawn_for"),
    *("cancelled_at", "evidence"),
)
BACK_TO_SCHEMA_5 = ("DROP INDEX issues_deferred", "UPDATE alembic_version SET version_num = '0005'")
BACK_TO_SCHEMA_4 = (
    *BACK_TO_SCHEMA_5,
    *(f"DROP TABLE {name}" for name in schema.metadata.tables if name.startswith("forge_")),
    "UPDATE alembic_version SET version_num = '0004'",
)
BACK_TO_SCHEMA_3 = (
    *BACK_TO_SCHEMA_4,
    "DROP TABLE result_lists",
    "DROP INDEX runs_withdrawn",
    *(f"ALTER TABLE runs DROP COLUMN {column}" for column in _ADDED_TO_RUNS),
    "UPDATE alembic_version SET version_num = '0003'",
)
BACK_TO_SCHEMA = {3: BACK_TO_SCHEMA_3, 4: BACK_TO_SCHEMA_4, 5: BACK_TO_SCHEMA_5}
