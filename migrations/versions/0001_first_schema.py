"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _only(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


def upgrade() -> None:
    op.create_table(
        "agent_calls",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text()),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger()),
        sa.Column("output_tokens", sa.BigInteger()),
        sa.Column("cost_usd", sa.Float()),
        sa.Column("output_bytes", sa.BigInteger(), nullable=False),
        sa.Column("answer_bytes", sa.Integer(), nullable=False),
        sa.Column("valid", sa.Boolean(), nullable=False),
    )
    op.create_index("agent_calls_by_run", "agent_calls", ["run_id"])
    op.create_index("agent_calls_by_session", "agent_calls", ["session_id"])
    op.create_index("agent_calls_by_time", "agent_calls", ["at"])
    op.create_table(
        "dependencies",
        sa.Column("issue_id", sa.Text(), primary_key=True),
        sa.Column("depends_on_id", sa.Text(), primary_key=True),
        sa.Column("type", sa.Text(), primary_key=True),
        sa.Column("any_child", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("dependencies_by_target", "dependencies", ["depends_on_id", "type"])
    op.create_table(
        "events",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("executor_id", sa.Text()),
        sa.Column("run_id", sa.Text()),
        sa.Column("issue_id", sa.Text()),
        sa.Column("data", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("events_by_kind", "events", ["kind"])
    op.create_index("events_by_run", "events", ["run_id"])
    op.create_table(
        "executors",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("night", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("stop_reason", sa.Text()),
        sa.Column("crashed", sa.Boolean()),
        sa.Column("max_cost", sa.Float()),
        sa.Column("max_daily_cost", sa.Float()),
    )
    op.create_table(
        "facts",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
    )
    op.create_table(
        "gate_results",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text()),
        sa.Column("tree", sa.Text(), nullable=False),
        sa.Column("gate", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("log", sa.Text(), nullable=False),
        sa.Column("control", sa.Text()),
    )
    op.create_index("gate_results_by_run", "gate_results", ["run_id"])
    op.create_table(
        "green_trees",
        sa.Column("tree", sa.Text(), primary_key=True),
        sa.Column("gates", sa.Text(), primary_key=True),
    )
    op.create_table(
        "issues",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("issue_type", sa.Text(), nullable=False),
        sa.Column("assignee", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("closed_at", sa.BigInteger()),
        sa.Column("defer_until", sa.BigInteger()),
        sa.Column("is_work", sa.Boolean(), nullable=False),
        sa.Column("title_key", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer()),
        sa.Column("unexported", sa.Boolean(), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
        sa.Column("synced_line", sa.Text()),
        sa.CheckConstraint(
            "(status = 'closed') = (closed_at IS NOT NULL)", name="closed_has_closed_at"
        ),
        sa.CheckConstraint("priority BETWEEN 0 AND 4", name="priority_in_range"),
    )
    op.create_index("issues_by_title", "issues", ["title_key"], postgresql_using="hash")
    op.create_index(
        "issues_by_urgency", "issues", ["priority", sa.text("created_at DESC"), "id", "status"]
    )
    op.create_index("issues_in_progress", "issues", ["assignee"], **_only("status = 'in_progress'"))
    op.create_index("issues_unexported", "issues", ["id"], **_only("unexported"))
    op.create_index(
        "open_issues_by_age", "issues", ["priority", "created_at", "id"], **_only("status = 'open'")
    )
    op.create_table(
        "labels",
        sa.Column("issue_id", sa.Text(), primary_key=True),
        sa.Column("label", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index("labels_by_label", "labels", ["label"])
    op.create_table(
        "requests",
        sa.Column("subject", sa.Text(), primary_key=True),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "seen_lines", sa.Column("digest", sa.Text(), primary_key=True), sqlite_with_rowid=False
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text()),
        sa.Column("issue_id", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("executor_id", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("parked", sa.Boolean()),
        sa.Column("report", sa.Text()),
        sa.Column("matches", sa.Text()),
        sa.Column("session_id", sa.Text()),
        sa.Column("progress_at", sa.BigInteger()),
        sa.Column("last_action", sa.Text()),
        sa.Column("cost_usd", sa.Float()),
        sa.Column("gates_passed", sa.Boolean()),
        sa.Column("proven", sa.Boolean()),
        sa.Column("intended_outcome", sa.Text()),
        sa.Column("commit_id", sa.Text()),
        sa.Column("pull_request", sa.Text()),
        sa.Column("accepted_at", sa.BigInteger()),
        sa.Column("undone_at", sa.BigInteger()),
        sa.Column("errand", sa.Text()),
        sa.Column("saved_ref", sa.Text()),
        sa.CheckConstraint("(outcome = 'running') = (ended_at IS NULL)", name="ended_has_ended_at"),
        sa.ForeignKeyConstraint(["executor_id"], ["executors.id"]),
    )
    op.create_index(
        "one_live_run", "runs", ["issue_id"], unique=True, **_only("outcome = 'running'")
    )
    op.create_index("runs_by_end", "runs", ["ended_at"])
    op.create_index("runs_by_executor", "runs", ["executor_id", "ended_at"])
    op.create_index("runs_by_issue", "runs", ["issue_id", "attempt"], unique=True)
    op.create_index("runs_by_start", "runs", ["started_at"])
    op.create_table(
        "discoveries",
        sa.Column("run_id", sa.Text(), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("fate", sa.Text(), nullable=False),
        sa.Column("issue_id", sa.Text()),
        sa.Column("reason", sa.Text()),
    )
    op.create_index("discoveries_by_issue", "discoveries", ["issue_id"])
    op.create_table(
        "opinions",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text(), sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
    )
    op.create_index("opinions_by_run", "opinions", ["run_id"])
    op.create_table(
        "queue",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text()),
        sa.Column("commit_id", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"]),
        sa.UniqueConstraint("run_id"),
    )
