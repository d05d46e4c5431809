"""Gating and landing what a person made of an issue that they took over."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.errors import ExecutorError
from executor.operations.manual_run import ManualChange, land_manual
from executor.operations.takeover import require_takeover
from executor.outcome import ManualAction
from executor.run.context import ExecutorContext
from executor.sandbox.takeovers import Takeover, end_takeover, work_in
from storage.database import Connection
from storage.ledger import assessments, runs
from storage.ledger.runs import Run
from storage.model import CLOSED, PARENT_CHILD
from storage.terminal import well_formed
from storage.tracker import dependencies, lookup
from storage.workspace import is_midway


def submit(shift: ExecutorContext, issue_id: str, summary: str = "") -> Run:
    """The gates run in a fresh sandbox, so the person's own is as it was if they fail."""
    project = shift.project
    loan = require_takeover(project, issue_id)
    work = _finished_work(shift, loan)
    words = well_formed(summary.strip()) or f"Finished by {project.user}."
    report = Report(status="completed", summary=words)
    run = land_manual(shift, ManualAction.SUBMIT, partial(_vouch, loan, work, report))
    if run.commit_id or run.pull_request:
        end_takeover(project, loan, work)
    return run


def _finished_work(shift: ExecutorContext, loan: Takeover) -> str:
    if loan.path.is_dir() and is_midway(str(loan.path)):
        raise ExecutorError(f"A merge or rebase is under way in {loan.path}. Finish it first.")
    if not (work := work_in(shift.project, loan, shift.target.tip())):
        raise ExecutorError(
            f"There is no change to submit in {loan.path}. "
            f"To give it up: vc takeover {loan.issue_id} --release"
        )
    if marked := trees.with_conflict_markers(shift.project.git, f"{work}^", work):
        raise ExecutorError(f"Resolve the conflict markers first, in: {', '.join(marked)}")
    return work


def _vouch(loan: Takeover, work: str, report: Report, db: Connection) -> ManualChange:
    issue = lookup.get(db, loan.issue_id)
    if issue.status == CLOSED:
        raise ExecutorError(
            f"{issue.id} is closed. Use `bd reopen {issue.id}` first, or give the sandbox up "
            f"with `vc takeover {issue.id} --release`."
        )
    if _has_work_left(db, issue.id):
        report = Report(status="partial", summary=report.summary)
    return ManualChange(issue, work, report)


def _has_work_left(db: Connection, issue_id: str) -> bool:
    """A review found it incomplete, and what remains is still open."""
    parts = dependencies.dependents(db, issue_id, PARENT_CHILD)
    reviewed = [run.id for run in runs.of_issue(db, issue_id)]
    return any(it.status != CLOSED for it in parts) and assessments.is_found_incomplete(
        db, reviewed
    )
