"""Every attempt on an issue, with its assessment, gates, warnings and discoveries."""

from executor.cluster.liveness import living
from executor.project import Project
from executor.reports.evidence import evidence
from executor.reports.naming import named
from executor.reports.resolve_ref import find_subject
from executor.reports.totals import cost_of
from storage import times
from storage.database import Connection
from storage.ledger import discoveries, events, revisions, views
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import Json


def detail(project: Project, ref: str) -> Json:
    alive = living(project)
    with project.reading() as db:
        subject = find_subject(db, ref)
        return {
            "issue": subject.issue_id,
            "title": subject.title,
            "status": subject.issue.status if subject.issue else "deleted",
            "description": subject.issue.text("description") if subject.issue else "",
            "cost_usd": cost_of(subject.runs),
            "attempts": [named(run, alive) | _attempt(db, run) for run in subject.runs],
        }


def _attempt(db: Connection, run: Run) -> Json:
    answers = views.supervisor_answers(db, run.id)
    found = discoveries.of_run(db, run.id)
    of_issue = events.recent(db, issue_id=run.issue_id, kinds=[EventKind.WARNING])
    warnings = [it for it in of_issue if it.run_id == run.id]
    return {
        "seconds": ((run.ended_at or times.now()) - run.started_at) / times.SECOND,
        "parked": bool(run.parked),
        "errand": run.errand,
        "undone": bool(run.undone_at),
        "changes_requested": [
            {"person": it.person, "at": times.format_utc(it.at), "words": it.words}
            for it in revisions.requests_on(run)
        ],
        "pull_request": run.pull_request,
        "assessment": answers.get("assess"),
        **evidence(db, run),
        "warnings": [it.message for it in warnings],
        "permission_denials": [
            action for it in warnings for action in it.data.get("permission_denials", ())
        ],
        "discovered": [{"title": it.title, "fate": it.fate, "issue": it.issue_id} for it in found],
    }
