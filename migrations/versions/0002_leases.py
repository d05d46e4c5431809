"""Leases, fencing numbers and locks, for executors on several machines."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("executors", sa.Column("clone", sa.Text()))
    op.add_column("executors", sa.Column("lease_until", sa.BigInteger()))
    op.add_column("runs", sa.Column("fence", sa.BigInteger()))
    op.create_table(
        "turns",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
    )
