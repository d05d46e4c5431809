"""What the gates said: each result, and the trees on which all of them passed."""

from typing import Any

from storage import times
from storage.database import Connection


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
