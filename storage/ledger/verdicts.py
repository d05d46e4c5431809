"""Gate results, and the trees on which all gates passed."""

import json
from typing import Any, NamedTuple

from storage import times
from storage.database import Connection
from storage.model import Json
from storage.tracker import metadata


class GateResultRow(NamedTuple):
    gate: str
    result: str
    seconds: float
    log: str
    control: str | None  # set if the gate ran for comparison, and not to judge the work


def record_result(db: Connection, **result: Any) -> None:
    db.add("gate_results", at=times.now(), **result)


def results_of(db: Connection, run_id: str) -> list[GateResultRow]:
    sql = f"SELECT {', '.join(GateResultRow._fields)} FROM gate_results WHERE run_id = :id"
    return [GateResultRow(*row) for row in db.rows(f"{sql} ORDER BY id", id=run_id)]


def results_on(db: Connection, tree: str) -> dict[str, str]:
    """Return each gate's last verdict on this tree."""
    sql = "SELECT gate, result FROM gate_results WHERE tree = :tree AND control IS NULL ORDER BY id"
    return {row[0]: row[1] for row in db.rows(sql, tree=tree)}


def gates_with(db: Connection, tree: str, result: str) -> list[str]:
    """Return the gates that have ever had this verdict on this tree."""
    sql = (
        "SELECT gate FROM gate_results WHERE tree = :tree AND result = :result AND control IS NULL"
    )
    return db.column(sql, tree=tree, result=str(result))


def gate_names(db: Connection) -> list[str]:
    """Return the name of every gate that has ever run."""
    return db.column("SELECT DISTINCT gate FROM gate_results")


def record_green(db: Connection, tree: str, gates: str) -> None:
    sql = "INSERT INTO green_trees (tree, gates) VALUES (:tree, :gates) ON CONFLICT DO NOTHING"
    db.run(sql, tree=tree, gates=gates)


def passed_on(db: Connection, tree: str) -> list[str]:
    """Return the fingerprints of the sets of gates that passed on this tree."""
    return db.column("SELECT gates FROM green_trees WHERE tree = :tree", tree=tree)


def passed_in(db: Connection, run_id: str) -> list[str]:
    """Return the fingerprints of the sets of gates that passed on any tree that a run gated."""
    gated = "SELECT tree FROM gate_results WHERE run_id = :id AND control IS NULL"
    sql = f"SELECT DISTINCT gates FROM green_trees WHERE tree IN ({gated}) ORDER BY gates"
    return db.column(sql, id=run_id)


def save_plan(db: Connection, executor_id: str, plan: Json) -> None:
    metadata.put(db, f"gates of {executor_id}", json.dumps(plan))


def get_plan(db: Connection, executor_id: str) -> Json | None:
    """Return the gates and set-up of an executor's runs. Older versions did not record them."""
    plan: Json | None = json.loads(metadata.get(db, f"gates of {executor_id}") or "null")
    return plan
