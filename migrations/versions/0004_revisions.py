"""Requests for changes, the landings that leave the target because of one, and evidence."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("runs", sa.Column("revised_at", sa.BigInteger()))
    op.add_column("runs", sa.Column("change_requests", sa.Text()))
    op.add_column("runs", sa.Column("withdrawn_at", sa.BigInteger()))
    op.add_column("runs", sa.Column("withdrawn_for", sa.Text()))
    op.add_column("runs", sa.Column("cancelled_at", sa.BigInteger()))
    op.add_column("runs", sa.Column("evidence", sa.Text()))
    withdrawn = sa.text("withdrawn_for IS NOT NULL")
    op.create_index(
        "runs_withdrawn",
        "runs",
        ["withdrawn_for"],
        sqlite_where=withdrawn,
        postgresql_where=withdrawn,
    )
    op.create_table(
        "result_lists",
        sa.Column("tree", sa.Text(), primary_key=True),
        sa.Column("gate", sa.Text(), primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("is_green", sa.Boolean(), nullable=False),
        sa.Column("packed", sa.Text(), nullable=False),
    )
