"""The sync state of each clone's issue file on a shared database."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "clones",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("level_at", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "agreed_lines",
        sa.Column("clone", sa.Text(), nullable=False),
        sa.Column("issue_id", sa.Text(), nullable=False),
        sa.Column("line", sa.Text()),
        sa.PrimaryKeyConstraint("clone", "issue_id"),
    )
    op.create_table(
        "past_lines",
        sa.Column("changed_at", sa.BigInteger(), nullable=False),
        sa.Column("issue_id", sa.Text(), nullable=False),
        sa.Column("line", sa.Text()),
        sa.PrimaryKeyConstraint("changed_at", "issue_id"),
    )
    op.create_index("past_lines_by_issue", "past_lines", ["issue_id"])
