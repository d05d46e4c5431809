"""Every attempt on an issue, with its assessment, gates, warnings and discoveries."""

from pathlib import Path

from executor.process.output import end_of
from executor.project.store import Store
from executor.reports.resolve_ref import find_subject
from executor.reports.totals import cost_of
from storage import times
from storage.database import Connection
from storage.ledger import discoveries, events, verdicts, views
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import Json


def detail(project: Store, ref: str) -> Json:
    with project.reading() as db:
        subject = find_subject(db, ref)
        return {
            "issue": subject.issue_id,
            "title": subject.title,
            "status": subject.issue.status if subject.issue else "deleted",
            "description": subject.issue.text("description") if subject.issue else "",
            "cost_usd": cost_of(subject.runs),
            "attempts": [_attempt(db, run) for run in subject.runs],
        }


def _attempt(db: Connection, run: Run) -> Json:
    answers = views.supervisor_answers(db, run.id)
    found = discoveries.of_run(db, run.id)
    of_issue = events.recent(db, issue_id=run.issue_id, kinds=[EventKind.WARNING])
    warnings = [it for it in of_issue if it.run_id == run.id]
    return run.as_json() | {
        "seconds": ((run.ended_at or times.now()) - run.started_at) / times.SECOND,
        "parked": bool(run.parked),
        "errand": run.errand,
        "undone": bool(run.undone_at),
        "pull_request": run.pull_request,
        "assessment": answers.get("assess"),
        "review": answers.get("review"),
        "gates": _gates(db, run),
        "warnings": [it.message for it in warnings],
        "permission_denials": [
            action for it in warnings for action in it.data.get("permission_denials", ())
        ],
        "discovered": [{"title": it.title, "fate": it.fate, "issue": it.issue_id} for it in found],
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
