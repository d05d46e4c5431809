"""Issues that vc files by itself. Each has a stable key, its `external_ref`, and is filed once."""

from executor.backlog import ACTOR, NO_AUTO_CLAIM
from storage.database import Connection
from storage.ledger import discoveries
from storage.model import Issue
from storage.tracker import changes, queries
from storage.tracker.queries import Filter
from storage.workspace import USUAL_LOGS

FLAKY_GATE = "flaky-gate"


def keyed_issues(db: Connection, label: str) -> dict[str, Issue]:
    """Return the issues with this label, closed ones too, by their keys."""
    issues = queries.matching(db, Filter(any_labels=[label]), order=queries.ORDERS["oldest"])
    return {issue.text("external_ref"): issue for issue in issues}


def file_flaky_gates(db: Connection, run_id: str, logs: str = USUAL_LOGS) -> list[Issue]:
    """File an issue for each gate that was flaky in this run and has none yet."""
    flaky = discoveries.flaky_gates(db, run_id)
    known = keyed_issues(db, FLAKY_GATE) if flaky else {}
    return [
        changes.create(
            db,
            f"Make the gate {' '.join(gate.split())[:100]} reliable",
            actor=ACTOR,
            description=f"In {run_id} it failed, and then passed on the same tree. Find out why. "
            f"The logs of both tries are in {logs}/{run_id}/.",
            issue_type="bug",
            labels=[FLAKY_GATE, NO_AUTO_CLAIM],
            external_ref=key,
        )
        for gate in flaky
        if (key := f"vc:flaky:{gate}") not in known
    ]
