"""Update a run and its issue when a rebuild drops, loses or withdraws its landing."""

import re
from typing import NamedTuple

from executor.backlog import ACTOR
from executor.landing.duplicates import reopen_duplicates
from executor.landing.replay import Rebuild
from executor.landing.target import Commit, Target
from executor.outcome import Cause, RunResult, failed, interrupted
from executor.sandbox.worktree import saved_ref
from storage.database import Connection
from storage.ledger import executors, revisions, runs, transitions
from storage.ledger.runs import Run
from storage.model import BLOCKED, CLOSED, OPEN, Issue
from storage.tracker import changes, lookup

OUR_CLOSE_REASON = re.compile(
    r"(Landed on \S+( in part)? by|(Already done|Duplicate of \S+( and merged into it)?), says) r-"
)


class Removal(NamedTuple):
    run_id: str | None
    issue_id: str | None
    result: RunResult
    saved_ref: str | None = None


def removals(db: Connection, target: Target, rebuild: Rebuild, clone: str) -> list[Removal]:
    """List the landings that a rebuild dropped or lost.

    One that only another machine still has is left for that machine's executor to put back.
    """
    at_work = executors.clones_at_work(db, other_than=clone)
    return [_dropped(target, landing, files) for landing, files in rebuild.dropped.items()] + [
        _lost(target, run)
        for run in rebuild.found.lost
        if run.id not in rebuild.cancelled
        and executors.clone_of(db, run.executor_id) not in at_work
    ]


def record_removal(db: Connection, removal: Removal) -> None:
    """Mark the run as not landed, and reopen its issue or comment on it. Safe to repeat.

    A commit names its issue, so this works even when the run's row is gone.
    """
    result, is_wanted = removal.result, True
    if run := runs.find(db, removal.run_id):
        is_wanted = not (run.undone_at or run.is_undo)
        transitions.clear_landing(db, run, removal.saved_ref)
        if is_wanted:
            reopen_duplicates(db, run.issue_id)
        if not run.is_running:
            transitions.revise_result(db, run.id, result.outcome, result.cause, result.detail)
    if not (issue := lookup.find(db, removal.issue_id or "")):
        return
    if is_wanted and _was_closed_by_us(issue):
        changes.move(db, issue, OPEN, why=result.detail, actor=ACTOR)
    elif all(comment.get("text") != result.detail for comment in issue.comments):
        changes.comment(db, issue, result.detail, author=ACTOR)


def record_withdrawals(db: Connection, target: Target, rebuild: Rebuild) -> None:
    """Record that the withdrawn landings have left the target.

    One that was accepted first, or squashed into another commit, stays. A further commit follows.
    """
    for run_id in rebuild.unwithdrawn:
        revisions.cancel_withdrawal(db, run_id)
    for landing in rebuild.withdrawn:
        record_removal(db, _withdrawn(target, runs.get(db, str(landing.run_id))))


def reopens(issue: Issue) -> bool:
    """Return whether the issue would be worked on again if its landing were removed."""
    return issue.status in (OPEN, BLOCKED) or _was_closed_by_us(issue)


def kept_ref(landing: Commit) -> str:
    return saved_ref(landing.run_id or landing.id[:12])


def _dropped(target: Target, landing: Commit, files: list[str]) -> Removal:
    why = (
        f'"{landing.subject}" no longer applies to {target.base_name} (conflict in '
        f"{', '.join(files)}), so it was taken off {target.name}. "
        f"It is kept: git show {kept_ref(landing)}"
    )
    return Removal(landing.run_id, landing.issue_id, failed(Cause.CONFLICT, why), kept_ref(landing))


def _withdrawn(target: Target, run: Run) -> Removal:
    ref = saved_ref(run.id)
    if run.withdrawn_for == run.issue_id:  # the issue already has the person's words, and is open
        why = f"It landed, and was taken off {target.name} to be revised."
        return Removal(run.id, None, interrupted(Cause.SUPERSEDED, why), ref)
    why = (
        f"The landing of {run.id} builds on {run.withdrawn_for}, which is being revised, so it was "
        f"taken off {target.name}. It returns once that is closed, and is kept: git show {ref}"
    )
    return Removal(run.id, run.issue_id, interrupted(Cause.SUPERSEDED, why), ref)


def _lost(target: Target, run: Run) -> Removal:
    why = (
        f"The work that {run.id} landed for {run.issue_id} is lost: {target.name} was deleted or "
        f"reset before it was accepted, and git no longer has {str(run.commit_id)[:12]}."
    )
    return Removal(run.id, run.issue_id, interrupted(Cause.SUPERSEDED, why))


def _was_closed_by_us(issue: Issue) -> bool:
    """Return whether vc closed the issue. What a person closed stays closed."""
    return issue.status == CLOSED and bool(OUR_CLOSE_REASON.match(issue.text("close_reason")))
