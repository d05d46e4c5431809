"""`vc submit`: gate and land a person's work on an issue that they took over."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.errors import ExecutorError
from executor.landing.message import split_subject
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
    """Land the work. The gates run in a new sandbox, so a failure leaves the person's intact."""
    project = shift.project
    takeover = require_takeover(project, issue_id)
    work = _finished_work(shift, takeover)
    words = well_formed(summary.strip())
    subject, summary = split_subject(words)[0], words or f"Finished by {project.user}."
    report = Report(status="completed", subject=subject, summary=summary)
    run = land_manual(shift, ManualAction.SUBMIT, partial(_change, takeover, work, report))
    if run.commit_id or run.pull_request:
        end_takeover(project, takeover, work)
    return run


def _finished_work(context: ExecutorContext, takeover: Takeover) -> str:
    if takeover.path.is_dir() and is_midway(str(takeover.path)):
        raise ExecutorError(f"A merge or rebase is under way in {takeover.path}. Finish it first.")
    if not (work := work_in(context.project, takeover, context.target.tip())):
        raise ExecutorError(
            f"There is no change to submit in {takeover.path}. "
            f"To give it up: vc takeover {takeover.issue_id} --release"
        )
    if marked := trees.with_conflict_markers(context.project.git, f"{work}^", work):
        raise ExecutorError(f"Resolve the conflict markers first, in: {', '.join(marked)}")
    return work


def _change(takeover: Takeover, work: str, report: Report, db: Connection) -> ManualChange:
    issue = lookup.get(db, takeover.issue_id)
    if issue.status == CLOSED:
        raise ExecutorError(
            f"{issue.id} is closed. Use `bd reopen {issue.id}` first, or give the sandbox up "
            f"with `vc takeover {issue.id} --release`."
        )
    if _has_work_left(db, issue.id):
        report = report.model_copy(update={"status": "partial"})
    return ManualChange(issue, work, report)


def _has_work_left(db: Connection, issue_id: str) -> bool:
    """Whether a review found it incomplete, and what remains is still open."""
    parts = dependencies.dependents(db, issue_id, PARENT_CHILD)
    reviewed = [run.id for run in runs.of_issue(db, issue_id)]
    has_open_parts = any(it.status != CLOSED for it in parts)
    return has_open_parts and assessments.is_found_incomplete(db, reviewed)
