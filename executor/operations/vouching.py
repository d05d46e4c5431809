"""Landing a commit for an issue on a person's word: a run with gates, and with no agent."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from executor import backlog
from executor.agents.report import Report
from executor.awaiting import PullRequestWatch
from executor.following import follow_base
from executor.liveness import alive
from executor.mission import conduct, deliver_vouched
from executor.outcome import PERSON
from executor.recovery import recover
from executor.shift import Shift
from storage.database import Connection
from storage.ledger import executors, runs
from storage.ledger.runs import Run
from storage.model import IN_PROGRESS, Issue
from storage.tracker import changes


class Vouched(NamedTuple):
    issue: Issue
    commit: str  # the change is what it does to its parent
    report: Report  # its summary goes into the message, and `partial` leaves the issue open


def land_vouched(shift: Shift, choose: Callable[[Connection], Vouched]) -> Run:
    """The ended run. If nothing landed, a crash included, the issue is parked.

    `choose` shares the claim's transaction, so what it checks still holds. It raises to refuse.
    """
    project = shift.project
    with alive(project):
        try:
            recover(project)
            follow_base(project, shift.target)
            with project.session.writing() as db:
                issue, commit, report = choose(db)
                run = _claim(db, shift, issue)
            conduct(shift, run, issue, partial(deliver_vouched, commit=commit, report=report))
            PullRequestWatch(shift).attend()
        finally:
            with project.writing() as db:
                executors.end(db, project.executor_id, "Made one run.")
            project.session.flush()
    with project.reading() as db:
        return runs.get(db, run.id)


def _claim(db: Connection, shift: Shift, issue: Issue) -> Run:
    ours, labels = shift.project.executor_id, set(issue.labels) - {backlog.NEEDS_HUMAN}
    executors.begin_errand(db, ours)
    changes.move(db, issue, IN_PROGRESS, assignee=backlog.assignee_of(ours), labels=labels)
    target = shift.target.name
    return runs.begin(db, issue_id=issue.id, agent=PERSON, executor_id=ours, target=target)
