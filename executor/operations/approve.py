"""`vc approve` and `vc reject`: land or turn down the work of a run that was held for a person."""

from functools import partial
from itertools import takewhile

from executor.agents.report import Report
from executor.backlog import why_outdated
from executor.errors import ExecutorError
from executor.operations.manual_run import ManualChange, land_manual, require_no_live_run
from executor.operations.refusals import require_as_seen, revise_hint
from executor.outcome import ManualAction, Outcome, last_work
from executor.project import Project
from executor.run.context import ExecutorContext
from executor.run.finish import finish_rejected
from storage.database import Connection
from storage.ledger import assessments, runs
from storage.ledger.runs import Run
from storage.model import BLOCKED, OPEN, Issue
from storage.tracker import lookup

AS_IT_STOOD = Report(status="completed", summary="Approved as it stood.")


def approve(shift: ExecutorContext, issue_id: str, seen: str | None = None) -> Run:
    return land_manual(shift, ManualAction.APPROVE, partial(_held_work, shift, issue_id, seen))


def reject(
    project: Project, issue_id: str, why: str = "", *, close: bool = False, seen: str | None = None
) -> Run:
    """Fail the held run and return it. Its work keeps its ref, but no later run starts from it."""
    with project.session.writing() as db:
        issue = lookup.get(db, issue_id)
        return finish_rejected(project, db, issue, held_run(db, issue, seen), why, close=close)


def _held_work(
    context: ExecutorContext, issue_id: str, seen: str | None, db: Connection
) -> ManualChange:
    issue = lookup.get(db, issue_id)
    run = held_run(db, issue, seen)
    if not (commit := run.saved_ref and context.project.git.resolve(run.saved_ref)):
        raise ExecutorError(
            f"{run.id} saved no work to approve. Answer it with `vc retry {issue.id} -m TEXT`, "
            f"or end it with `bd close {issue.id}`."
        )
    if run.target != context.target.name and not context.forge:
        raise ExecutorError(
            f"{run.id} was made for {run.target}, not {context.target.name}. "
            "Give the --into, --base and --land that `vc execute` had."
        )
    if why := why_outdated(db, issue, run):
        raise ExecutorError(
            f"{why} `vc retry {issue.id}` has an agent carry on from the work. "
            f"To land it as it is: `vc takeover {issue.id}`, then `vc submit {issue.id}`."
        )
    return ManualChange(issue, commit, _report_of(db, run))


def held_run(db: Connection, issue: Issue, seen: str | None = None) -> Run:
    """Return the issue's held run, or raise. An approval that failed may be given again."""
    if issue.status not in (BLOCKED, OPEN):
        refusal = f"{issue.id} is {issue.status}, not waiting for you. See `vc runs`."
        raise ExecutorError(refusal + revise_hint(db, issue))
    require_no_live_run(db, issue)
    run = last_work(runs.of_issue(db, issue.id))
    if run is None or run.outcome != Outcome.HELD:
        raise ExecutorError(f"{issue.id} has no held work. See `vc runs --issue {issue.id}`.")
    require_as_seen(run, seen)
    if run.is_awaiting_merge:
        waits = f"{issue.id} waits for its pull request. Merge {run.pull_request}."
        raise ExecutorError(f"{waits} To ask for changes: vc revise {issue.id} -m TEXT")
    return run


def _report_of(db: Connection, run: Run) -> Report:
    """Return the report to land with. Discoveries are left out, as they are filed already."""
    report = Report.model_validate_json(run.report) if run.report else AS_IT_STOOD
    body = report.commit_body or ("" if report.subject else AS_IT_STOOD.summary)
    is_partial = report.status in ("partial", "decomposed")
    unlanded = takewhile(lambda it: not it.commit_id, reversed(runs.of_issue(db, run.issue_id)))
    is_partial |= assessments.is_found_incomplete(db, [it.id for it in unlanded])
    return Report(
        status="partial" if is_partial else "completed",
        summary=body or report.subject,
        subject=report.subject,
        body=body,
        agent=report.agent if run.is_manual else run.agent,
        model=report.model,
    )
