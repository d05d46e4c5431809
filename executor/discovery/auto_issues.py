"""Issues that the machine makes. Each has a stable key, its `external_ref`, and is filed once."""

from executor.backlog import ACTOR, NO_AUTO_CLAIM
from storage.database import Connection
from storage.model import Issue
from storage.tracker import changes, queries
from storage.tracker.queries import Filter
from storage.workspace import FOLDER, LOGS

FLAKY_GATE = "flaky-gate"


def keyed_issues(db: Connection, label: str) -> dict[str, Issue]:
    """The issues of one kind, closed ones too, by their keys."""
    issues = queries.matching(db, Filter(any_labels=[label]), order=queries.ORDERS["oldest"])
    return {issue.text("external_ref"): issue for issue in issues}


def file_flaky_gates(db: Connection, run_id: str) -> list[Issue]:
    flaky = db.column(
        "SELECT DISTINCT gate FROM gate_results WHERE run_id = :id AND result = 'flaky'",
        id=run_id,
    )
    known = keyed_issues(db, FLAKY_GATE) if flaky else {}
    return [
        changes.create(
            db,
            f"Make the gate {' '.join(gate.split())[:100]} reliable",
            actor=ACTOR,
            description=f"In {run_id} it failed, and then passed on the same tree. Find out why. "
            f"The logs of both tries are in {FOLDER}/{LOGS}/{run_id}/.",
            issue_type="bug",
            labels=[FLAKY_GATE, NO_AUTO_CLAIM],
            external_ref=key,
        )
        for gate in flaky
        if (key := f"vc:flaky:{gate}") not in known
    ]
