"""Turning down the work of a run that was held for a person."""

from executor.backlog import without_parking
from executor.operations.approve import held_run
from executor.outcome import Cause, Outcome
from executor.project import Project
from storage.ledger import events, runs
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import CLOSED, OPEN
from storage.terminal import well_formed
from storage.tracker import changes, lookup


def reject(project: Project, issue_id: str, why: str = "", *, close: bool = False) -> Run:
    """The run, now failed. Its work keeps its ref, but no later run starts from it."""
    author = project.user
    with project.session.writing() as db:
        issue = lookup.get(db, issue_id)
        run = held_run(db, issue)
        reason = well_formed(why.strip()) or "no reason given"
        account = f"Rejected by {author}: {reason}"
        runs.update(db, run.id, outcome=Outcome.FAILED, cause=Cause.REJECTED, detail=account)
        labels = without_parking(issue)
        changes.move(db, issue, CLOSED if close else OPEN, why=account, actor=author, labels=labels)
        events.record(db, project.event(EventKind.REJECTED, account, run))
        return runs.get(db, run.id)
