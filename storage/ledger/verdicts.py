"""What the gates said: each result, and the trees on which all of them passed."""

import json
from typing import Any

from storage import times
from storage.database import Connection
from storage.model import Json
from storage.tracker import metadata


def record_result(db: Connection, **result: Any) -> None:
    db.add("gate_results", at=times.now(), **result)


def record_green(db: Connection, tree: str, gates: str) -> None:
    db.run(
        "INSERT INTO green_trees (tree, gates) VALUES (:tree, :gates) ON CONFLICT DO NOTHING",
        tree=tree,
        gates=gates,
    )


def passed_on(db: Connection, tree: str) -> list[str]:
    """The fingerprints of the sets of gates that passed on this tree."""
    return db.column("SELECT gates FROM green_trees WHERE tree = :tree", tree=tree)


def passed_in(db: Connection, run_id: str) -> list[str]:
    """The fingerprints of the sets of gates that passed on the trees that a run had gated."""
    gated = "SELECT tree FROM gate_results WHERE run_id = :id AND control IS NULL"
    sql = f"SELECT DISTINCT gates FROM green_trees WHERE tree IN ({gated}) ORDER BY gates"
    return db.column(sql, id=run_id)


def save_plan(db: Connection, executor_id: str, plan: Json) -> None:
    metadata.put(db, f"gates of {executor_id}", json.dumps(plan))


def get_plan(db: Connection, executor_id: str) -> Json | None:
    """The gates and set-up of an executor's runs. Older versions did not record them."""
    plan: Json | None = json.loads(metadata.get(db, f"gates of {executor_id}") or "null")
    return plan
