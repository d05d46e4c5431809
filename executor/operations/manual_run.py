"""Land a commit on a person's command, in a run that has gates but no agent."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from executor.agents.report import Report
from executor.cluster.join import join
from executor.cluster.liveness import alive
from executor.errors import ExecutorError
from executor.forge.connect import connect
from executor.forge.errors import ForgeUnavailable, RequestRefused
from executor.landing.follow_base import follow_base
from executor.landing.pins import pin_draft
from executor.maintenance import hosted_pull_requests
from executor.maintenance.pull_records import HAS_TO_WAIT
from executor.maintenance.pull_requests import PullRequestWatch
from executor.maintenance.recovery import recover
from executor.operations.accept import accept_if_possible
from executor.outcome import ManualAction
from executor.project import Project
from executor.run.context import ExecutorContext
from executor.run.pipeline import run_in_sandbox
from executor.run.steps.manual import deliver_manual
from executor.scheduler.notify import notifying
from storage.database import Connection
from storage.ledger import executors, intents, issue_snapshots, runs, transitions
from storage.ledger.runs import Run
from storage.model import Issue


class ManualChange(NamedTuple):
    issue: Issue
    commit: str  # the change is what it does to its parent
    report: Report  # its summary goes into the message, and `partial` leaves the issue open
    reverts: str | None = None  # the run whose landing it undoes


def land_manual(
    shift: ExecutorContext, errand: ManualAction, choose: Callable[[Connection], ManualChange]
) -> Run:
    """Gate and land the change that `choose` returns, and return the ended run.

    A run that lands nothing, even by a crash, leaves the issue as it was. `choose` shares the
    run's first transaction, so what it checks still holds. It raises to refuse.
    """
    project = shift.project
    with alive(project), notifying(project):
        try:
            recover(project)
            follow_base(project, shift.target)
            with project.session.writing() as db:
                join(db, shift)
                issue, commit, report, reverts = choose(db)
                run = begin_manual_run(db, project, issue, errand, shift.target.name)
                if reverts:
                    intents.record_revert(db, run.id, reverts)
            pin_draft(project.git, run.id, commit)  # or a `git gc` during set-up could take it
            run_in_sandbox(shift, run, issue, partial(deliver_manual, commit=commit, report=report))
            _open_pull_request(shift)
        finally:
            with project.writing() as db:
                executors.end(db, project.executor_id, "Made one run.")
            project.session.flush()
    with project.reading() as db:
        run = runs.get(db, run.id)
    if run.commit_id and project.settings.auto_accept:
        accept_if_possible(project, shift.target)
    return run


def _open_pull_request(context: ExecutorContext) -> None:
    """Open the run's pull request now, if that is how work lands. A later poll can do it too."""
    project = context.project
    if not (context.forge and project.settings.forge):
        PullRequestWatch(context).poll()
        return
    try:
        hosted_pull_requests.poll(project, connect(project))
    except (ForgeUnavailable, RequestRefused) as fault:
        project.warn(HAS_TO_WAIT.format(fault=fault))


def require_landing(run: Run, cure: str) -> None:
    """Raise unless the run landed, or made a pull request that was not refused or closed."""
    if not (run.commit_id or (run.pull_request and not run.parked)):
        raise ExecutorError(f"{cure}\n{run.detail}")


def begin_manual_run(
    db: Connection, project: Project, issue: Issue, errand: ManualAction, target: str
) -> Run:
    """Begin a run without claiming the issue: the run's row is enough to keep others away."""
    require_no_live_run(db, issue)
    ours = project.executor_id
    executors.begin_manual(db, ours, **project.registration(db))
    run = runs.begin(db, issue_id=issue.id, agent=runs.PERSON, executor_id=ours, target=target)
    transitions.mark_manual(db, run.id, errand)
    issue_snapshots.record(db, run.id, issue_snapshots.take(db, issue))
    return runs.get(db, run.id)


def require_no_live_run(db: Connection, issue: Issue) -> None:
    if live := [run.id for run in runs.of_issue(db, issue.id) if run.is_running]:
        raise ExecutorError(f"{issue.id} is being worked on. Let it end, or `vc stop {live[0]}`.")
