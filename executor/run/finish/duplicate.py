"""Close an issue as a duplicate, when its run found that another is the same or has settled it."""

from contextlib import suppress
from dataclasses import replace

from executor.agents.report import Report
from executor.backlog import ACTOR
from executor.discovery.decision import original_of, was_rejected
from executor.discovery.mentions import named_as_original
from executor.outcome import Cause, Outcome, RunResult, failed, held
from storage.database import Connection
from storage.errors import UnknownIssue
from storage.ledger.runs import Run
from storage.model import BLOCKS, CLOSED, DUPLICATES, PARENT_CHILD, Issue
from storage.tracker import changes, dependencies, lookup, merging

CIRCULAR = """\
It cannot close as a duplicate of {other}, which {relation} this issue. The work belongs here."""
TURNED_DOWN = """\
It is said to duplicate {other}, which was turned down. Is it wanted this time? {summary}"""


def link_duplicate(db: Connection, issue: Issue, run: Run, result: RunResult) -> RunResult:
    """Link the issue to its original, if the run names one, and return the result that follows.

    This shares the transaction that closes it, so that two runs cannot close each other's issues.
    """
    issue = _without_our_old_links(db, issue)
    if result.outcome is not Outcome.ALREADY_DONE or not (named := _named(db, issue, run)):
        return result
    other = original_of(db, named)
    if other.id == issue.id:
        why = CIRCULAR.format(other=named.id, relation="was closed as a duplicate of")
        return failed(Cause.NO_CHANGE, why)
    if other.status != CLOSED and dependencies.waits_for(db, other.id, issue.id):
        return failed(Cause.NO_CHANGE, CIRCULAR.format(other=other.id, relation="waits for"))
    if other.status == CLOSED and was_rejected(other):
        return held(Cause.QUESTION, TURNED_DOWN.format(other=other.id, summary=result.detail))
    if is_merged := other.status != CLOSED:
        _hand_over(db, issue, other)
    merging.link(db, lookup.get(db, issue.id), other.id, DUPLICATES, ACTOR)
    return replace(result, duplicate_of=other.id, is_merged=is_merged)


def _named(db: Connection, issue: Issue, run: Run) -> Issue | None:
    """Return the other issue that the report names. A whole is no duplicate of its own part."""
    report = Report.model_validate_json(run.report) if run.report else None
    if not report or report.status != "already_done":
        return None
    other = named_as_original(db, report.summary, issue.id)
    if report.duplicate_of:
        with suppress(UnknownIssue):  # such as a forge's number; the issue closes with no link
            other = lookup.get(db, report.duplicate_of)
    is_other = other and other.id != issue.id and issue.id not in other.depends_on(PARENT_CHILD)
    return other if is_other else None


def _hand_over(db: Connection, issue: Issue, other: Issue) -> None:
    """Give an unfinished original the duplicate's text and urgency, and whatever waited for it."""
    other = merging.copy_text(db, issue, other, ACTOR)
    changes.edit(db, other, priority=min(issue.priority, other.priority))
    for waiter in dependencies.dependents(db, issue.id, BLOCKS):
        if waiter.status != CLOSED:
            dependencies.add_unless_circular(db, waiter, other.id, BLOCKS, ACTOR)


def _without_our_old_links(db: Connection, issue: Issue) -> Issue:
    """Drop the link of an earlier run: a person has reopened the issue since, so it was wrong."""
    for edge in issue.dependencies:
        if edge["type"] == DUPLICATES and edge.get("created_by") == ACTOR:
            issue = dependencies.remove(db, issue, edge["depends_on_id"])
    return issue
