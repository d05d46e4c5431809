"""Statements that turn a database of today into one of an earlier release, on either engine."""

_ADDED_TO_RUNS = (
    *("revised_at", "change_requests", "withdrawn_at", "withdrawn_for"),
    *("cancelled_at", "evidence"),
)
BACK_TO_SCHEMA_3 = (
    "DROP TABLE result_lists",
    "DROP INDEX runs_withdrawn",
    *(f"ALTER TABLE runs DROP COLUMN {column}" for column in _ADDED_TO_RUNS),
    "UPDATE alembic_version SET version_num = '0003'",
)
