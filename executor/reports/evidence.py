"""What a person judges a run's work by: the agent's reason, the gates, the review, the doubts."""

import json
from pathlib import Path

from executor.process.output import end_of
from storage.database import Connection
from storage.ledger import verdicts, views
from storage.ledger.runs import Run
from storage.model import Json

NO_EVIDENCE: Json = {
    **dict.fromkeys(("summary", "gates_passed", "review")),
    **{key: [] for key in ("gates", "doubts", "shown")},
}


def evidence(db: Connection, run: Run) -> Json:
    """Return the evidence. `gates_passed` is None if the gates gave no verdict."""
    return {
        "summary": json.loads(run.report)["summary"] if run.report else None,
        "gates_passed": run.gates_passed,
        "gates": _gates(db, run),
        "review": views.supervisor_answers(db, run.id).get("review"),
        "doubts": [doubt.as_json() for doubt in run.doubts],
        "shown": list(run.shown.values()),
    }


def _gates(db: Connection, run: Run) -> list[Json]:
    return [
        {
            "gate": gate,
            "result": result,
            "verdict": control is None,
            "remark": control,
            "seconds": seconds,
            "log": log,
            "log_end": end_of(Path(log)) if Path(log).is_file() else None,
        }
        for gate, result, seconds, log, control in verdicts.results_of(db, run.id)
    ]
