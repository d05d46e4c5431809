"""What vc knows of a forge, and what it has yet to tell it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "forge_outbox",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("number", sa.BigInteger()),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("refusal", sa.Text()),
    )
    op.create_table(
        "forge_feedback",
        sa.Column("pull_request", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("sent_back", sa.Text()),
        sa.Column("answered_by", sa.Text()),
    )
