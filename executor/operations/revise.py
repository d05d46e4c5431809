"""`vc revise`: send an issue's work back to its agent, with a request for changes.

The slow part, which is finding what builds on the landing, changes nothing. One transaction then
records the request, and any rebuild of the target carries it out. So a kill needs no recovery.
"""

from collections.abc import Sequence

from executor.backlog import skipped
from executor.concurrency.locks import Lock
from executor.errors import ExecutorError, UsageError
from executor.landing.backends import configured_backend
from executor.landing.follow_base import follow_base
from executor.landing.rebase import keep_on_base
from executor.landing.target import Target, find_target
from executor.landing.trial_gates import TrialGates
from executor.landing.withdrawal import Withdrawal, WithdrawalPlanner
from executor.maintenance.recovery import recover
from executor.operations import line_comments
from executor.operations.manual_run import require_no_live_run
from executor.operations.refusals import require_as_seen
from executor.operations.revised import Revised
from executor.outcome import Cause, Outcome, last_work
from executor.project import Project
from executor.project.store import Store
from storage import times
from storage.database import Connection
from storage.ledger import events, revisions, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.revisions import ChangeRequest, LineComment
from storage.ledger.runs import Run
from storage.model import CLOSED, IN_PROGRESS, OPEN, Issue
from storage.terminal import well_formed
from storage.tracker import changes, hold_labels, lookup
from storage.tracker.queries import Filter

MOST_TRIALS = 3  # of a target that keeps moving. The baseline check covers what came after them.


def revise(
    project: Project,
    issue_id: str,
    text: str,
    comments: Sequence[LineComment] = (),
    *,
    gates_given: bool = False,
    seen: str | None = None,
) -> Revised:
    """Reopen the issue with these words. Giving the same words again adds nothing.

    Later landings are gated as they were run, unless the project's gates were given by flag.
    """
    if not (text.strip() or comments):
        raise UsageError(f"Say what should change: vc revise {issue_id} -m TEXT")
    recover(project)
    with project.reading() as db:
        run = _work_to_revise(db, lookup.get(db, issue_id))
    require_as_seen(run, seen)
    request = _request(project, run, text, comments)
    try:
        if run.is_standing and not run.accepted_at:
            withdrawal = _withdraw(project, run, request, TrialGates(project, gates_given))
        else:
            _record(project, run, request, withdrawal := Withdrawal())
    finally:
        project.session.flush()  # a rebuild may have reopened other issues
    with project.reading() as db:
        run = runs.get(db, run.id)
        others = (it for it in revisions.withdrawn_with(db, run) if it.issue_id != run.issue_id)
        dependents = {it: withdrawal.leaving.get(it.id, "builds on it") for it in others}
        obstacle = next((why for _, why in skipped(db, Filter(ids=[run.issue_id]))), None)
    return Revised(run, request, dependents, withdrawal.stays_because, obstacle)


def _work_to_revise(db: Connection, issue: Issue) -> Run:
    """Return the run whose work is held, or else the last that landed or closed the issue."""
    require_no_live_run(db, issue)
    if issue.status == IN_PROGRESS:
        raise ExecutorError(f"{issue.id} is in the hands of {issue.assignee}. Let that end first.")
    history = runs.of_issue(db, issue.id)
    if (last := last_work(history)) and last.outcome == Outcome.HELD:
        return last
    for run in revisions.since_delivery(history):
        if run.is_sent_back or run.is_standing or run.outcome == Outcome.ALREADY_DONE:
            return run
    if part := runs.standing_landing(db, issue.id):  # what came after it was undone
        return part
    reopen = f"`bd reopen {issue.id}`, then " if issue.status == CLOSED else ""
    raise ExecutorError(
        f"{issue.id} has no landing to send back. To give its next run your words: "
        f"{reopen}`vc retry {issue.id} -m TEXT`."
    )


def _request(
    project: Project, run: Run, text: str, comments: Sequence[LineComment]
) -> ChangeRequest:
    comments = [
        it._replace(path=well_formed(it.path), text=well_formed(it.text)) for it in comments
    ]
    if comments:
        configured_backend(project).fetch()  # another machine may have done the work
        if commit := project.git.resolve(run.commit_id or run.saved_ref or ""):
            comments = [line_comments.quoted(project.git, commit, it) for it in comments]
    return ChangeRequest(project.user, times.now(), well_formed(text.strip()), comments)


def _withdraw(project: Project, run: Run, request: ChangeRequest, gates: TrialGates) -> Withdrawal:
    target = _target_of(project, run)
    planner = WithdrawalPlanner(project, target, run.issue_id)
    for _ in range(MOST_TRIALS):
        follow_base(project, target)
        tried = target.tip()
        planner.plan(gates)
        if target.fresh_tip() == tried:
            break
    keep_on_base(project, target)  # it may have been accepted meanwhile
    with project.lock(Lock.LANDING):
        _record(project, run, request, withdrawal := planner.plan())
    keep_on_base(project, target)
    return withdrawal


def _target_of(project: Project, run: Run) -> Target:
    """Return the run's target. Raise if a forgotten flag would have another rebuilt."""
    target = find_target(project)
    last_base = target.last_base_ref()
    has_other_base = last_base not in (None, target.base_ref) and not project.settings.base
    if run.target != target.name or has_other_base:
        raise ExecutorError(
            f"{run.id} did not land on {target.name} over {target.base_name}. "
            "Give the --into and --base that `vc execute` had."
        )
    if all(it.id != run.id for it in target.expected()):
        raise ExecutorError(
            f"{run.id} landed on the {run.target} of another clone, or of a remote that this one "
            "does not use. Run `vc revise` where `vc execute` ran."
        )
    return target


def _record(project: Store, run: Run, request: ChangeRequest, withdrawal: Withdrawal) -> None:
    with project.session.writing() as db:
        for landing in (run, *runs.with_ids(db, withdrawal.leaving)):
            require_no_live_run(db, lookup.get(db, landing.issue_id))
        revisions.withdraw(db, withdrawal.leaving, run.issue_id)
        send_back(project, db, run, request)


def send_back(project: Store, db: Connection, run: Run, request: ChangeRequest) -> None:
    """Record the request and reopen the issue. A log stays out of the tracker, which is in git."""
    run, issue, words = runs.get(db, run.id), lookup.get(db, run.issue_id), request.words
    if run.is_awaiting_merge:
        why = f"It was sent back from {run.pull_request} to be revised."
        transitions.revise_result(db, run.id, Outcome.INTERRUPTED, Cause.SUPERSEDED, why)
    if is_new := all(it.words != words for it in revisions.requests_on(run)[-1:]):
        revisions.request_changes(db, run, request)
        message = f"{request.person} asked for changes to {issue.id}."
        events.record(db, project.event(EventKind.REVISED, message, run))
    comment = words if is_new and request.person != revisions.CI else ""
    labels = hold_labels.without(issue.labels, *hold_labels.HOLDING)
    changes.move(db, issue, OPEN, why=comment, actor=request.person, labels=labels)
