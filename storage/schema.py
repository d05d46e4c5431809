"""The declared schema. `migrations/` must produce exactly this, and a test checks that it does.

Times are microseconds since 1970.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()
# 64 bits on both. SQLite numbers the rows only if the type is written INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")


def _only(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


# `line` is the whole issue as JSON. The columns before it, and the two tables after this one, are
# derived from it, for finding and sorting.
issues = Table(
    "issues",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("issue_type", Text, nullable=False),
    Column("assignee", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("closed_at", BigInteger),
    Column("defer_until", BigInteger),
    Column("is_work", Boolean, nullable=False),
    Column("title_key", Text, nullable=False),
    Column("place", Integer),  # the line's number in the file that it first came from
    Column("unexported", Boolean, nullable=False),
    Column("line", Text, nullable=False),
    Column("synced_line", Text),  # while unexported: what database and file last agreed on
    CheckConstraint("(status = 'closed') = (closed_at IS NOT NULL)", name="closed_has_closed_at"),
    CheckConstraint("priority BETWEEN 0 AND 4", name="priority_in_range"),
    Index("open_issues_by_age", "priority", "created_at", "id", **_only("status = 'open'")),
    Index("issues_by_title", "title_key", postgresql_using="hash"),  # a B-tree limits its length
    Index("issues_unexported", "id", **_only("unexported")),
    Index("issues_deferred", "status", "defer_until", **_only("defer_until IS NOT NULL")),
    Index("issues_in_progress", "assignee", **_only("status = 'in_progress'")),
)
Index(
    "issues_by_urgency", issues.c.priority, issues.c.created_at.desc(), issues.c.id, issues.c.status
)

labels = Table(
    "labels",
    metadata,
    Column("issue_id", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Index("labels_by_label", "label"),
    sqlite_with_rowid=False,
)

# No foreign key: real files have edges to missing issues and to other projects.
dependencies = Table(
    "dependencies",
    metadata,
    Column("issue_id", Text, primary_key=True),
    Column("depends_on_id", Text, primary_key=True),
    Column("type", Text, primary_key=True),
    Column("any_child", Boolean, nullable=False),  # a waits-for edge that one closed child frees
    Index("dependencies_by_target", "depends_on_id", "type"),
    sqlite_with_rowid=False,
)

# Digests of lines that have been superseded. If one turns up in the file again, it is stale.
seen_lines = Table(
    "seen_lines", metadata, Column("digest", Text, primary_key=True), sqlite_with_rowid=False
)

# The tracker's key-value metadata.
facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

executors = Table(
    "executors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("night", Text, nullable=False),  # the first executor in a chain of crashes and restarts
    Column("pid", Integer, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("ended_at", BigInteger),
    Column("stop_reason", Text),
    Column("crashed", Boolean),
    Column("max_cost", Float),
    Column("max_daily_cost", Float),
    Column("clone", Text),  # the machine and the checkout that it runs in
    Column("lease_until", BigInteger),  # on the database's clock
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("issue_id", Text, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("agent", Text, nullable=False),
    Column("executor_id", Text, ForeignKey("executors.id"), nullable=False),
    Column("target", Text, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("ended_at", BigInteger),
    Column("outcome", Text, nullable=False),
    Column("cause", Text),
    Column("detail", Text),
    Column("parked", Boolean),
    Column("report", Text),
    Column("matches", Text),  # what each of the report's discoveries was found to resemble
    Column("session_id", Text),
    Column("progress_at", BigInteger),  # its agent's latest output
    Column("last_action", Text),
    Column("cost_usd", Float),
    Column("gates_passed", Boolean),  # the last verdict; null if the run never reached the gates
    Column("proven", Boolean),  # whether its tests fail without its fix; null if that was not tried
    Column("intended_outcome", Text),  # written, with the commit, before the target moves
    Column("commit_id", Text),
    Column("pull_request", Text),  # its address
    Column("accepted_at", BigInteger),
    Column("undone_at", BigInteger),  # when a person had its landing reverted
    Column("errand", Text),  # for a run with no agent: approve, undo or submit
    Column("saved_ref", Text),
    Column("fence", BigInteger),  # rises with each claim on its issue
    Column("revised_at", BigInteger),  # when a person last sent its work back
    Column("change_requests", Text),  # what they asked for, as JSON
    Column("withdrawn_at", BigInteger),  # when a revision had its landing leave the target
    Column("withdrawn_for", Text),  # the revised issue: its own, or one that it built on
    Column("cancelled_at", BigInteger),  # when a landing and its undo left the target together
    Column("evidence", Text),  # its doubts, and what the checks showed, as JSON
    CheckConstraint("(outcome = 'running') = (ended_at IS NULL)", name="ended_has_ended_at"),
    Index("runs_by_issue", "issue_id", "attempt", unique=True),
    Index("runs_by_executor", "executor_id", "ended_at"),
    Index("runs_by_start", "started_at"),
    Index("runs_by_end", "ended_at"),
    Index("runs_withdrawn", "withdrawn_for", **_only("withdrawn_for IS NOT NULL")),
    Index("one_live_run", "issue_id", unique=True, **_only("outcome = 'running'")),
)

events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("executor_id", Text),
    Column("run_id", Text),
    Column("issue_id", Text),
    Column("data", Text, nullable=False),
    Index("events_by_run", "run_id"),
    Index("events_by_kind", "kind"),
    sqlite_autoincrement=True,
)

requests = Table(
    "requests",
    metadata,
    Column("subject", Text, primary_key=True),  # a run, an executor, or * for all
    Column("kind", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
)

gate_results = Table(
    "gate_results",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("run_id", Text),
    Column("tree", Text, nullable=False),
    Column("gate", Text, nullable=False),
    Column("result", Text, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("log", Text, nullable=False),
    Column("control", Text),  # such as "without the fix", for a run that is no verdict on the work
    Index("gate_results_by_run", "run_id"),
)

agent_calls = Table(
    "agent_calls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("run_id", Text),
    Column("phase", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("session_id", Text),
    Column("seconds", Float, nullable=False),
    Column("input_tokens", BigInteger),
    Column("output_tokens", BigInteger),
    Column("cost_usd", Float),
    Column("output_bytes", BigInteger, nullable=False),
    Column("answer_bytes", Integer, nullable=False),
    Column("valid", Boolean, nullable=False),
    Index("agent_calls_by_run", "run_id"),
    Index("agent_calls_by_session", "session_id"),
    Index("agent_calls_by_time", "at"),
)

# The supervisor's assessments.
opinions = Table(
    "opinions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("run_id", Text, ForeignKey("runs.id"), nullable=False),
    Column("phase", Text, nullable=False),
    Column("about", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Index("opinions_by_run", "run_id"),
)

# The merge queue.
queue = Table(
    "queue",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("run_id", Text, ForeignKey("runs.id"), nullable=False, unique=True),
    Column("target", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("parent", Text),
    Column("commit_id", Text),
)

# The trees on which a set of gates passed. A failure is never kept here.
green_trees = Table(
    "green_trees",
    metadata,
    Column("tree", Text, primary_key=True),
    Column("gates", Text, primary_key=True),
)

# The tests that a gate reported on a tree.
result_lists = Table(
    "result_lists",
    metadata,
    Column("tree", Text, primary_key=True),
    Column("gate", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("is_green", Boolean, nullable=False),
    Column("packed", Text, nullable=False),
)

discoveries = Table(
    "discoveries",
    metadata,
    Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("relation", Text, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("fate", Text, nullable=False),
    Column("issue_id", Text),  # the issue that it became, or that it matched
    Column("reason", Text),
    Index("discoveries_by_issue", "issue_id"),
)

# Locks across machines. `until` is on the database's clock.
turns = Table(
    "turns",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("until", BigInteger, nullable=False),
)

# Only a shared database fills these two, which stand in for `unexported` and `synced_line`.
clones = Table(
    "clones",
    metadata,
    Column("name", Text, primary_key=True),
    Column("fingerprint", Text),  # of its issue file, as last seen
    Column("level_at", BigInteger, nullable=False),  # the last change that its file has had
    Column("seen_at", BigInteger, nullable=False),
)

# The issues on which a clone's file differed at `level_at`, and the line last agreed on, if any.
agreed_lines = Table(
    "agreed_lines",
    metadata,
    Column("clone", Text, primary_key=True),
    Column("issue_id", Text, primary_key=True),
    Column("line", Text),
)

# Each issue's earlier lines, against which an edit of a stale file is merged.
past_lines = Table(
    "past_lines",
    metadata,
    Column("changed_at", BigInteger, primary_key=True),
    Column("issue_id", Text, primary_key=True),
    Column("line", Text),  # until then; null if the issue was new
    Index("past_lines_by_issue", "issue_id"),
)

# What the forge should say.
forge_outbox = Table(
    "forge_outbox",
    metadata,
    Column("key", Text, primary_key=True),
    Column("number", BigInteger),  # of the issue or pull request there
    Column("body", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("due_at", BigInteger),  # null once it has been sent
    Column("refusal", Text),  # why the forge would not have it, when last asked
)

# The reviews, failed checks and conflicts that have been handled, so that each is handled once.
forge_feedback = Table(
    "forge_feedback",
    metadata,
    Column("pull_request", Text, primary_key=True),  # its address
    Column("key", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("sent_back", Text),  # the run whose work was sent back for it
    Column("answered_by", Text),  # the run that dealt with it
)
