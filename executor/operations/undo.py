"""Reverting a landing: one more commit on the target, which must pass the gates like any other."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.errors import ExecutorError
from executor.landing.shared_remote import shared_remote_of
from executor.operations.manual_run import ManualChange, land_manual
from executor.outcome import ManualAction
from executor.project import Project
from executor.run.context import ExecutorContext
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import IN_PROGRESS, Issue
from storage.tracker import lookup

STANDING_SINCE = """commit_id IS NOT NULL AND undone_at IS NULL AND ended_at > :since
    AND issue_id != :issue AND coalesce(errand, '') != 'undo'"""
WAITED_FOR_IT = "SELECT issue_id FROM dependencies WHERE depends_on_id = :id AND type = 'blocks'"


def undo(shift: ExecutorContext, issue_id: str) -> Run:
    """The ended run. It has a commit if the issue's latest landing is now reverted."""
    return land_manual(shift, ManualAction.UNDO, partial(_revert, shift, issue_id))


def built_on(project: Project, issue_id: str) -> list[str]:
    """The issues that landed later, and either waited for this one or changed the same files."""
    if hub := shared_remote_of(project):  # another machine may have made the landing
        hub.fetch(project.settings.into)
    with project.reading() as db:
        return _built_on(project, db, _landing(project, db, lookup.get(db, issue_id)))


def _revert(shift: ExecutorContext, issue_id: str, db: Connection) -> ManualChange:
    project, issue = shift.project, lookup.get(db, issue_id)
    landing = _landing(project, db, issue)
    if issue.status == IN_PROGRESS:
        raise ExecutorError(f"{issue.id} is in the hands of {issue.assignee}. Let that end first.")
    if not landing.accepted_at and landing.target != shift.target.name:
        raise ExecutorError(
            f"{landing.id} landed on {landing.target}, not {shift.target.name}. "
            "Give the --into and --base that `vc execute` had."
        )
    commit = str(landing.commit_id)
    summary = f"This reverts {commit[:12]}, the landing of {landing.id}."
    if later := _built_on(project, db, landing):
        summary += f" Built on it: {', '.join(later)}."
    revert = trees.scratch_commit(project.git, f"{commit}^^{{tree}}", commit)
    return ManualChange(issue, revert, Report(status="completed", summary=summary))


def _landing(project: Project, db: Connection, issue: Issue) -> Run:
    if not (landing := runs.standing_landing(db, issue.id)):
        raise ExecutorError(f"{issue.id} has no landing to undo. See `vc runs --issue {issue.id}`.")
    if not _paths(project, landing):
        raise ExecutorError(
            f"Git no longer has {landing.commit_id}, the commit of {landing.id}. Find the change "
            f"with `git log --grep {landing.id}`, and revert it by hand."
        )
    return landing


def _built_on(project: Project, db: Connection, landing: Run) -> list[str]:
    waited, paths = set(db.column(WAITED_FOR_IT, id=landing.issue_id)), _paths(project, landing)
    later = runs.select(db, STANDING_SINCE, since=landing.ended_at, issue=landing.issue_id)
    found = (run for run in later if run.issue_id in waited or paths & _paths(project, run))
    return list(dict.fromkeys(run.issue_id for run in found))


def _paths(project: Project, landing: Run) -> set[str]:
    """Empty if git has collected the commit, as it may long after a squash."""
    commit = project.git.resolve(str(landing.commit_id))
    return set(trees.changed_paths(project.git, f"{commit}^", commit)) if commit else set()
