"""How a run counts when a person changed its issue before it was settled."""

from executor import backlog
from executor.backlog import ACTOR
from executor.outcome import CLOSING, Cause, Outcome, RunResult, interrupted
from executor.run.finish.issue_update import as_a_part
from storage.database import Connection
from storage.ledger import issue_snapshots
from storage.ledger.runs import Run
from storage.model import CLOSED, OPEN, Issue
from storage.terminal import counted

UNSEEN = """\
The agent did not see {comments} added during the run. To have it done again: bd reopen {issue}"""


def may_move(db: Connection, issue: Issue, run: Run) -> bool:
    """A landing also counts if the claim was merely dropped, or the work would be done twice."""
    is_free = issue.status == OPEN and issue.assignee in ("", backlog.assignee_of(run.executor_id))
    return backlog.is_as_left(db, issue, run) or bool(run.commit_id and is_free)


def why_overtaken(db: Connection, issue: Issue | None, run: Run) -> str | None:
    if issue and may_move(db, issue, run):
        return backlog.why_outdated(db, issue, run)
    return backlog.taken(issue)


def as_it_counts(ending: RunResult, issue: Issue | None, run: Run, why: str) -> RunResult:
    """Whatever it did with the old text, the run neither closes the issue nor is charged to it."""
    if run.commit_id:
        return as_a_part(ending, why) if issue and issue.status != CLOSED else ending
    if run.pull_request or ending.outcome is Outcome.INTERRUPTED:
        return ending
    return interrupted(Cause.SUPERSEDED, why)


def unseen_comments(db: Connection, issue: Issue | None, run: Run, ending: RunResult) -> str | None:
    """A comment is as often a remark as an order, so it is pointed out, and costs no new run."""
    if not issue or ending.outcome not in CLOSING or run.errand:
        return None
    new = [
        it for it in issue_snapshots.comments_since(db, run.id, issue) if it.get("author") != ACTOR
    ]
    return UNSEEN.format(comments=counted(len(new), "comment"), issue=issue.id) if new else None
