"""Adjust a run's result when a person changed its issue during the run."""

from executor import backlog
from executor.backlog import ACTOR
from executor.outcome import CLOSING, Cause, Outcome, RunResult, interrupted
from executor.run.finish.issue_update import as_partial
from storage.database import Connection
from storage.ledger import issue_snapshots
from storage.ledger.runs import Run
from storage.model import CLOSED, OPEN, Issue
from storage.terminal import counted

UNSEEN = """\
The agent did not see {comments} added during the run. To have it done again: bd reopen {issue}"""


def may_move(db: Connection, issue: Issue, run: Run) -> bool:
    """Whether the run may change the issue's status.

    A landing may do so even if the claim was dropped, or the work would be done twice.
    """
    is_free = issue.status == OPEN and issue.assignee in ("", backlog.assignee_of(run.executor_id))
    return backlog.is_as_left(db, issue, run) or bool(run.commit_id and is_free)


def why_overtaken(db: Connection, issue: Issue | None, run: Run) -> str | None:
    """Return how the issue was taken or changed during the run, if it was."""
    if issue and may_move(db, issue, run):
        return backlog.why_outdated(db, issue, run)
    return backlog.taken(issue)


def discount(result: RunResult, issue: Issue | None, run: Run, why: str) -> RunResult:
    """Return a result that neither closes the changed issue nor counts as an attempt on it."""
    if run.commit_id:
        return as_partial(result, why) if issue and issue.status != CLOSED else result
    if run.pull_request or result.outcome is Outcome.INTERRUPTED:
        return result
    return interrupted(Cause.SUPERSEDED, why)


def unseen_comments(db: Connection, issue: Issue | None, run: Run, result: RunResult) -> str | None:
    """Return a notice of comments added during a run that closes its issue.

    Many comments are mere remarks, so they do not cause a new run.
    """
    if not issue or result.outcome not in CLOSING or run.errand:
        return None
    new = sum(it.get("author") != ACTOR for it in issue_snapshots.comments_since(db, run.id, issue))
    return UNSEEN.format(comments=counted(new, "comment"), issue=issue.id) if new else None
