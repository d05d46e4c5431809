"""`vc takeover`: hand an issue and its saved work to a person, or take them back unfinished."""

from dataclasses import replace
from itertools import takewhile

from executor import trees
from executor.backlog import without_parking
from executor.concurrency.locks import Lock
from executor.errors import ExecutorError
from executor.landing.follow_base import follow_base
from executor.landing.target import Target
from executor.maintenance.recovery import recover
from executor.operations.manual_run import begin_manual_run, require_no_live_run
from executor.operations.refusals import revise_hint
from executor.outcome import EndRun, ManualAction
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.run.context import ExecutorContext
from executor.run.finish import finish_released
from executor.run.steps.conflicts import explain_conflict
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.takeovers import Takeover, end_takeover, hand_to_user, takeover_of, work_in
from executor.sandbox.worktree import saved_ref
from storage.database import Connection
from storage.ledger import events, executors, revisions, runs
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import CLOSED, IN_PROGRESS, Issue
from storage.tracker import changes, lookup
from storage.tracker.ids import random_digits


def take_over(shift: ExecutorContext, issue_id: str) -> Takeover:
    """Give the user a sandbox on the target's tip, with saved work uncommitted. Safe to repeat."""
    project, target = shift.project, shift.target
    with project.lock(Lock.TAKEOVER):
        recover(project)
        with project.reading() as db:
            issue = _available(project, db, issue_id)
        if takeover := takeover_of(project, issue.id):
            if not takeover.path.is_dir():
                raise ExecutorError(
                    f"{takeover.path} is gone. Run `vc takeover {issue.id} --release`."
                )
            _assign(project, issue.id)
            return takeover
        follow_base(project, target)
        name, tip = f"takeover-{random_digits(6)}", target.tip()
        if shift.plan.setup:
            project.log_event(EventKind.SANDBOX, f"Setting up a sandbox: {shift.plan.setup}")
        try:
            with open_sandbox(project, name, tip, shift.plan.setup) as sandbox:
                _assign(project, issue.id)
                if sandbox.record.is_strict:  # the user's git must not obey a `.git` of set-up's
                    sandbox.worktree.reset(tip)
                _bring_saved_work(sandbox, issue.id, tip)
                return hand_to_user(sandbox, issue.id, tip)
        except EndRun as end:
            raise ExecutorError(end.ending.detail) from end


def release(project: Project, target: Target, issue_id: str) -> Run:
    """Give the sandbox up. The work becomes that of a stopped run, and the issue is parked."""
    with project.lock(Lock.TAKEOVER):
        takeover = require_takeover(project, issue_id)
        work = work_in(project, takeover, target.tip())
        with project.session.writing() as db:
            issue = lookup.get(db, takeover.issue_id)
            run = begin_manual_run(db, project, issue, ManualAction.SUBMIT, target.name)
            if work:
                project.git("update-ref", saved_ref(run.id), work)
                run = replace(run, saved_ref=saved_ref(run.id))
            run = finish_released(project, db, issue, run)
            executors.end(db, project.executor_id, "Made one run.")
        end_takeover(project, takeover, work)
    target.backend.push_saved_work(run)
    return run


def require_takeover(project: Store, issue_id: str) -> Takeover:
    with project.reading() as db:
        issue = lookup.get(db, issue_id)
    if takeover := takeover_of(project, issue.id):
        return takeover
    raise ExecutorError(f"{issue.id} is not taken over. Begin with `vc takeover {issue.id}`.")


def _available(project: Repository, db: Connection, issue_id: str) -> Issue:
    issue = lookup.get(db, issue_id)
    require_no_live_run(db, issue)
    if issue.status == CLOSED:
        refusal = f"{issue.id} is closed. Use `bd reopen {issue.id}` first."
        raise ExecutorError(refusal + revise_hint(db, issue))
    if issue.status == IN_PROGRESS and issue.assignee not in ("", project.user):
        hint = f"bd update {issue.id} --status open"
        raise ExecutorError(f"{issue.id} is in the hands of {issue.assignee}. To free it: {hint}")
    return issue


def _assign(project: Store, issue_id: str) -> None:
    with project.session.writing() as db:
        issue, user = _available(project, db, issue_id), project.user
        is_assigned = (issue.status, issue.assignee) == (IN_PROGRESS, user)
        if not (is_assigned and takeover_of(project, issue.id)):
            changes.move(db, issue, IN_PROGRESS, assignee=user, labels=without_parking(issue))
            message = f"{user} took over {issue.id}."
            events.record(db, project.event(EventKind.TAKEOVER, message, issue_id=issue.id))


def _bring_saved_work(sandbox: Sandbox, issue_id: str, tip: str) -> None:
    project = sandbox.project
    if parts := _saved_work(project, issue_id):
        merge = trees.replay_each(project.git, parts, tip)
        sandbox.worktree.fill(trees.scratch_commit(project.git, merge.tree, tip))
        if merge.conflicts:
            project.warn(explain_conflict(project, merge.conflicts, tip, parts[0]))


def _saved_work(project: Store, issue_id: str) -> list[str]:
    """Return the commits of the latest unlanded work that git still has, oldest first."""
    with project.reading() as db:
        history = runs.of_issue(db, issue_id)
    unlanded = takewhile(lambda run: not run.commit_id, reversed(history))
    saved = (revisions.saved_refs(history, run) for run in unlanded if not run.is_undo)
    found = (list(filter(None, map(project.git.resolve, refs))) for refs in saved)
    return next(filter(None, found), [])
