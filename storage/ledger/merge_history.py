"""Add the history of one SQLite database to another's."""

from storage import schema
from storage.database import Connection
from storage.files import is_locked
from storage.ledger import executors
from storage.workspace import executor_lock

# The rest is derived from the issue file, or lasts only as long as an executor.
KEPT = (
    *(schema.executors, schema.runs, schema.events, schema.gate_results, schema.agent_calls),
    *(schema.opinions, schema.discoveries, schema.green_trees, schema.requests),
    *(schema.seen_lines, schema.facts),
)


def is_in_use(db: Connection, git_dir: str) -> bool:
    return any(is_locked(executor_lock(git_dir, it)) for it in executors.not_ended(db))


def absorb(source: Connection, target: Connection) -> None:
    """Copy the history. Rows get new ids, and an issue's attempts follow those in `target`."""
    latest = target.stream("SELECT issue_id, max(attempt) FROM runs GROUP BY issue_id")
    attempts = {row[0]: row[1] for row in latest}
    for table in KEPT:
        columns = [it.name for it in table.columns if it is not table.autoincrement_column]
        names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
        # Of two runs that crashed on one issue only one can stay, and the other's rows are dropped.
        has_run = table in (schema.opinions, schema.discoveries)
        condition = "EXISTS (SELECT 1 FROM runs WHERE id = :run_id)" if has_run else "TRUE"
        insert = f"INSERT OR IGNORE INTO {table.name} ({names}) SELECT {values} WHERE {condition}"
        for values_of_row in source.stream(f"SELECT {names} FROM {table.name}"):
            row = dict(zip(columns, values_of_row, strict=True))
            if table is schema.runs:
                row["attempt"] += attempts.get(row["issue_id"], 0)
            if table is not schema.facts or not row["name"].endswith("_index"):
                target.run(insert, **row)
