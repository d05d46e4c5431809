"""Everything that waits for a person, with the commands that resolve each item."""

import shlex

from executor.backlog import NEEDS_HUMAN, PARKED
from executor.discovery import untriaged
from executor.outcome import Cause, Outcome, last_work
from executor.project.store import Store
from executor.reports.evidence import NO_EVIDENCE, evidence
from executor.sandbox.takeovers import takeover_of
from storage import times
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import IN_PROGRESS, Issue, Json
from storage.tracker import lookup, queries
from storage.tracker.queries import Filter

PROPOSAL = "proposal"
_COMMANDS = {
    "answer": "vc retry {} -m 'ANSWER'",
    "retry": "vc retry {}",
    "approve": "vc approve {}",
    "reject": "vc reject {}",
    "takeover": "vc takeover {}",
    "submit": "vc submit {}",
    "release": "vc takeover {} --release",
    "close": "bd close {}",
    "triage_accept": "vc triage --accept {}",
    "triage_reject": "vc triage --reject {}",
    "triage_merge": "vc triage --merge {}",
}
_ACTIONS = {
    "question": ["answer", "takeover", "close"],
    "held": ["approve", "reject", "retry"],
    PROPOSAL: ["triage_accept", "triage_reject"],
    "taken_over": ["submit", "release"],
    "pull_request": [],
}
_DEFAULT_ACTIONS = ["retry", "takeover", "close"]


def inbox(project: Store) -> list[Json]:
    """Return parked issues by priority, then takeovers, pull requests and proposals."""
    with project.reading() as db:
        parked = queries.matching(db, PARKED, order=queries.WORK_ORDER)
        return [
            *(_parked(db, issue) for issue in parked),
            *(
                _item(issue, "taken_over", f"Its sandbox is {takeover.path}")
                for issue in queries.matching(db, Filter(statuses=[IN_PROGRESS]))
                if (takeover := takeover_of(project, issue.id))
            ),
            *(
                _item(issue, "pull_request", f"Merge or close {run.pull_request}", run)
                | evidence(db, run)
                for run in runs.awaiting_merge(db)
                if (issue := lookup.find(db, run.issue_id))
            ),
            *map(_proposed, untriaged.waiting(db)),
        ]


def _parked(db: Connection, issue: Issue) -> Json:
    history = runs.of_issue(db, issue.id)
    if not history:  # parked in another clone, whose runs stayed there
        comments = [comment.get("text") for comment in issue.comments]
        return _item(issue, "parked", str(comments[-1]) if comments else f"Labelled {NEEDS_HUMAN}.")
    last = history[-1]
    work = last_work(history) or last
    kind = _kind_of(work)
    why = "Its landing was undone." if kind == "undone" else last.detail or last.outcome
    if kind == "held" and last.is_running:
        why = "You approved it, and it is going through the gates."
    item = _item(issue, kind, why, last)  # after a failed approval, `last` is not the held work
    return item | evidence(db, work) | {"held_run": work.id} if kind == "held" else item


def _kind_of(run: Run) -> str:
    if run.undone_at or run.is_undo:
        return "undone"
    if run.cause == Cause.QUESTION:
        return "question"
    if run.outcome == Outcome.HELD and run.saved_ref:
        return "held"
    if run.outcome == Outcome.FAILED or run.cause == Cause.CRASH:
        return "failed"
    return "stopped" if run.cause == Cause.STOPPED else "parked"


def _proposed(proposal: untriaged.Proposal) -> Json:
    issue, source, resembles = proposal
    why = f"Found while working on {source}." if source else "Filed by vc."
    if resembles:
        item = _item(issue, PROPOSAL, f"{why} It resembles {resembles}.", also=("triage_merge",))
        return item | {"resembles": resembles}
    return _item(issue, PROPOSAL, why)


def _item(
    issue: Issue, kind: str, why: str, run: Run | None = None, also: tuple[str, ...] = ()
) -> Json:
    actions = [*_ACTIONS.get(kind, _DEFAULT_ACTIONS), *also]
    return {
        "issue": issue.id,
        "title": issue.title,
        "description": issue.text("description"),
        "priority": issue.priority,
        "kind": kind,
        "why": why,
        "run": run.id if run else None,
        "cause": run.cause if run else None,
        "since": times.format_utc(run.ended_at) if run and run.ended_at else None,
        "actions": actions,
        "commands": [_COMMANDS[action].format(shlex.quote(issue.id)) for action in actions],
        **NO_EVIDENCE,
    }
