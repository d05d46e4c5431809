"""End a run on a person's command: `vc reject`, or `vc takeover --release`."""

from executor.backlog import park, without_parking
from executor.project.store import Store
from storage.database import Connection
from storage.ledger import events, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.outcomes import Cause, Outcome
from storage.ledger.runs import Run
from storage.model import CLOSED, DEFERRED, OPEN, PINNED, Issue, Json
from storage.terminal import well_formed
from storage.tracker import changes


def finish_rejected(
    project: Store, db: Connection, issue: Issue, run: Run, why: str, *, close: bool
) -> Run:
    """Turn a held run into a failed one, and reopen or close its issue."""
    author = project.user
    message = f"Rejected by {author}: {well_formed(why.strip()) or 'no reason given'}"
    transitions.revise_result(db, run.id, Outcome.FAILED, Cause.REJECTED, message)
    labels = without_parking(issue)
    changes.move(db, issue, CLOSED if close else OPEN, why=message, actor=author, labels=labels)
    events.record(db, project.event(EventKind.REJECTED, message, run))
    return runs.get(db, run.id)


def finish_released(project: Store, db: Connection, issue: Issue, run: Run) -> Run:
    """End an abandoned takeover's run as stopped, keeping its `saved_ref`, and park the issue."""
    outcome, cause, ref = Outcome.INTERRUPTED, Cause.STOPPED, run.saved_ref
    message = f"{project.user} gave up the takeover."
    if ref:
        message += f" Their work is kept (git show {ref})."
    if parked := issue.status not in (CLOSED, DEFERRED, PINNED):
        park(db, issue, f"{message} To hand it back: vc retry {issue.id}", actor=project.user)
    transitions.finish(db, run, outcome, cause, message, parked=parked)
    data: Json = {"saved_ref": ref, "outcome": outcome, "cause": cause, "parked": parked}
    events.record(db, project.event(EventKind.RUN_ENDED, message, run, **data))
    return runs.get(db, run.id)
