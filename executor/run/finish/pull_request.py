"""Finish a run a second time, when its pull request is merged, given up or out of date."""

from executor import backlog
from executor.outcome import Cause, Next, Outcome, RunResult, held
from executor.project.store import Store
from executor.run import messages
from executor.run.finish import issue_update
from storage.database import Connection
from storage.ledger import requests, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.requests import Ask
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, DEFERRED, OPEN, Issue
from storage.tracker import changes, lookup


def finish_merged(project: Store, run: Run, commit: str, account: str) -> None:
    """Record the run as landed and accepted, since its pull request was merged."""
    result = RunResult(run.intended_outcome or Outcome.LANDED, detail=account)
    with project.session.writing(export=False) as db:
        if _is_settled(db, run):
            return
        if result.outcome is Outcome.LANDED:  # after a part, the revision becomes a follow-up
            _end_revision(db, run, f"{run.pull_request} was merged without this revision.")
        issue = lookup.find(db, run.issue_id)
        if issue and project.settings.forge:
            issue = _released(db, issue, is_done=result.outcome is Outcome.LANDED)
        if issue and issue.status != CLOSED and (why := _why_not_to_close(db, issue, run)):
            result = issue_update.as_partial(result, why)
        transitions.revise_result(db, run.id, result.outcome, None, result.detail)
        transitions.record_commit(db, run.id, commit)
        transitions.mark_accepted(db, run.id)
        run = runs.get(db, run.id)
        issue_update.mark_undone(db, run)
        step = issue_update.next_step(project, db, run, result)
        transitions.set_parked(db, run.id, parked=step is Next.PARK)
        _update_issue(db, run, step, result.detail)
    project.log_event(EventKind.MERGED, result.detail, run, commit_id=commit)


def finish_unmerged(project: Store, run: Run, why: str) -> None:
    """Park the run's issue, since its pull request will never be merged."""
    message = messages.describe(run, held(Cause.REVIEW, why))
    with project.session.writing(export=False) as db:
        if _is_settled(db, run):
            return
        _end_revision(db, run, why)
        transitions.abandon_merge(db, run.id, why)
        _update_issue(db, run, Next.PARK, message)
    project.log_event(
        EventKind.NEEDS_HUMAN, f"{message}\nHand it back with: vc retry {run.issue_id}", run
    )


def resume(project: Store, run: Run, why: str) -> None:
    """Take back `finish_unmerged`: await the merge again, or go on with the revision."""
    with project.session.writing(export=False) as db:
        if runs.get(db, run.id) != run:
            return
        transitions.revise_result(db, run.id, run.outcome, run.cause, why)
        transitions.set_parked(db, run.id, parked=False)
        if (issue := lookup.find(db, run.issue_id)) and _is_waiting(issue):
            status = BLOCKED if run.outcome is Outcome.HELD else OPEN
            labels = backlog.without_parking(issue)
            changes.move(db, issue, status, why=why, actor=backlog.ACTOR, labels=labels)
    project.log_event(EventKind.PULL_REQUEST, why, run)


def replay(project: Store, run: Run, why: str) -> None:
    """Have a new run bring the work up to date with its branch and the base, through the gates."""
    with project.session.writing(export=False) as db:
        replay_in(db, run, why)
    project.log_event(EventKind.PULL_REQUEST, why, run)


def replay_in(db: Connection, run: Run, why: str) -> None:
    """Send the work back with no request for changes, so that only a conflict needs an agent."""
    if runs.get(db, run.id).is_awaiting_merge:
        transitions.send_back_unasked(db, run.id, why)
        _update_issue(db, run, Next.RELEASE, why)


def _is_settled(db: Connection, run: Run) -> bool:
    """Whether another machine was first."""
    now = runs.get(db, run.id)
    return bool(now.accepted_at or now.parked)


def _end_revision(db: Connection, run: Run, why: str) -> None:
    """Stop the later runs, which were to update this pull request. Their work stays saved."""
    for later in (it for it in runs.of_issue(db, run.issue_id) if it.attempt > run.attempt):
        issue = lookup.find(db, run.issue_id)
        if later.is_running and issue and backlog.is_claimed_by(issue, later):
            changes.move(db, issue, OPEN, why=why, actor=backlog.ACTOR, assignee=None)
            requests.make(db, Ask.STOP, later.id, backlog.ACTOR)
        elif later.is_awaiting_merge:
            transitions.revise_result(db, later.id, Outcome.INTERRUPTED, Cause.SUPERSEDED, why)


def _released(db: Connection, issue: Issue, *, is_done: bool) -> Issue:
    """A merge answers whatever the issue was parked for, and outweighs the removal of its label."""
    if backlog.is_parked(issue) or (is_done and issue.status == DEFERRED):
        return changes.move(db, issue, BLOCKED, labels=backlog.without_parking(issue))
    return issue


def _why_not_to_close(db: Connection, issue: Issue, run: Run) -> str | None:
    return backlog.why_outdated(db, issue, run) if _is_waiting(issue) else backlog.taken(issue)


def _update_issue(db: Connection, run: Run, step: Next, message: str) -> None:
    issue = lookup.find(db, run.issue_id)
    if issue and _is_waiting(issue):
        issue_update.move(db, issue, run, step, message)
    elif issue:
        issue_update.leave(db, issue, run, message)


def _is_waiting(issue: Issue) -> bool:
    return issue.status in (BLOCKED, OPEN)
