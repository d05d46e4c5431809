"""The sync state of each clone's issue file on a shared database."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "clones",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("level_at", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "agreed_lines",
        sa.Column("clone", sa.Text(), primary_key=True),
        sa.Column("issue_id", sa.Text(), primary_key=True),
        sa.Column("line", sa.Text()),
    )
    op.create_table(
        "past_lines",
        sa.Column("changed_at", sa.BigInteger(), primary_key=True),
        sa.Column("issue_id", sa.Text(), primary_key=True),
        sa.Column("line", sa.Text()),
    )
    op.create_index("past_lines_by_issue", "past_lines", ["issue_id"])
