"""Settling a run a second time, when its pull request is merged or given up."""

from executor import backlog
from executor.outcome import Cause, Next, Outcome, RunResult, held
from executor.project import Project
from executor.run import messages
from executor.run.finish import issue_update
from storage import times
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, OPEN, Issue
from storage.terminal import well_formed
from storage.tracker import lookup


def finish_merged(project: Project, run: Run, commit: str, account: str) -> None:
    """Its pull request was merged, so the run has landed after all, and been accepted."""
    ending = RunResult(Outcome(run.intended_outcome or Outcome.LANDED), detail=account)
    with project.session.writing(export=False) as db:
        issue = lookup.find(db, run.issue_id)
        if issue and issue.status != CLOSED and (why := _why_not_to_close(db, issue, run)):
            ending = issue_update.as_a_part(ending, why)
        result = {"outcome": ending.outcome, "cause": None, "detail": ending.detail}
        runs.update(db, run.id, commit_id=commit, accepted_at=times.now(), **result)
        run = runs.get(db, run.id)
        issue_update.mark_undone(db, run)
        _conclude(db, run, issue_update.next_step(project, db, run, ending), ending.detail)
    project.log_event(EventKind.MERGED, ending.detail, run, commit_id=commit)


def finish_unmerged(project: Project, run: Run, why: str) -> None:
    """Its pull request will never be merged, so a person must say what next."""
    account = messages.describe(run, held(Cause.REVIEW, why))
    with project.session.writing(export=False) as db:
        runs.update(db, run.id, detail=well_formed(why))
        _conclude(db, run, Next.PARK, account)
    project.log_event(
        EventKind.NEEDS_HUMAN, f"{account}\nHand it back with: vc retry {run.issue_id}", run
    )


def _why_not_to_close(db: Connection, issue: Issue, run: Run) -> str | None:
    return backlog.why_outdated(db, issue, run) if _is_waiting(issue) else backlog.taken(issue)


def _conclude(db: Connection, run: Run, step: Next, account: str) -> None:
    runs.update(db, run.id, parked=step is Next.PARK)
    issue = lookup.find(db, run.issue_id)
    if issue and _is_waiting(issue):
        issue_update.move(db, issue, run, step, account)
    elif issue:
        issue_update.leave(db, issue, run, account)


def _is_waiting(issue: Issue) -> bool:
    return issue.status in (BLOCKED, OPEN)
