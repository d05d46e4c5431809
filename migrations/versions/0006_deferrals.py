"""An index of the deferred issues, since every command looks for a deferral that is over."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    dated = sa.text("defer_until IS NOT NULL")
    op.create_index(
        "issues_deferred",
        "issues",
        ["status", "defer_until"],
        sqlite_where=dated,
        postgresql_where=dated,
    )
