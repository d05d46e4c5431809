"""`vc undo`: revert a landing with a new commit, which must pass the gates like any other."""

from functools import partial

from executor import trees
from executor.agents.report import Report
from executor.errors import ExecutorError
from executor.landing.backends import configured_backend
from executor.landing.commits import commits
from executor.landing.message import revert_subject
from executor.landing.style import read_style
from executor.operations.manual_run import ManualChange, land_manual
from executor.outcome import ManualAction
from executor.project import Project
from executor.project.repository import Repository
from executor.run.context import ExecutorContext
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.landings.commits import RUN
from storage.ledger.runs import Run
from storage.model import BLOCKS, IN_PROGRESS, Issue
from storage.tracker import dependencies, lookup


def undo(shift: ExecutorContext, issue_id: str, run_id: str | None = None) -> Run:
    """Revert the issue's landing, by default its latest. The result has a commit on success."""
    return land_manual(shift, ManualAction.UNDO, partial(_revert, shift, issue_id, run_id))


def built_on(project: Project, issue_id: str, run_id: str | None = None) -> list[str]:
    """Return the issues that landed later, and depended on this one or changed the same files."""
    configured_backend(project).fetch()  # another machine may have made the landing
    with project.reading() as db:
        return _built_on(project, db, _landing(project, db, lookup.get(db, issue_id), run_id))


def _revert(
    context: ExecutorContext, issue_id: str, run_id: str | None, db: Connection
) -> ManualChange:
    project, issue = context.project, lookup.get(db, issue_id)
    landing = _landing(project, db, issue, run_id)
    if issue.status == IN_PROGRESS:
        raise ExecutorError(f"{issue.id} is in the hands of {issue.assignee}. Let that end first.")
    if not landing.accepted_at and landing.target != context.target.name:
        raise ExecutorError(
            f"{landing.id} landed on {landing.target}, not {context.target.name}. "
            "Give the --into and --base that `vc execute` had."
        )
    commit = str(landing.commit_id)
    summary = f"This reverts {_id_in_history(context, landing)[:12]}, the landing of {landing.id}."
    if later := _built_on(project, db, landing):
        summary += f" Built on it: {', '.join(later)}."
    revert = trees.scratch_commit(project.git, f"{commit}^^{{tree}}", commit)
    [landed] = commits(project.git, "-1", commit)
    subject = revert_subject(read_style(project.git, commit), issue, landed.subject)
    report = Report(status="completed", subject=subject, summary=summary)
    return ManualChange(issue, revert, report, reverts=landing.id)


def _id_in_history(context: ExecutorContext, landing: Run) -> str:
    """Return the landing's commit as it is now: `git pull --rebase` rewrites an accepted one."""
    trailer = f"--grep={RUN}{landing.id}"
    found = context.project.git("rev-list", "-1", "--fixed-strings", trailer, context.target.tip())
    return found or str(landing.commit_id)


def _landing(project: Repository, db: Connection, issue: Issue, run_id: str | None) -> Run:
    standing = (it for it in reversed(runs.of_issue(db, issue.id)) if it.is_standing)
    if not (landing := next((it for it in standing if run_id in (None, it.id)), None)):
        raise ExecutorError(
            f"{run_id or issue.id} has no landing to undo. See `vc runs --issue {issue.id}`."
        )
    if not _paths(project, landing):
        raise ExecutorError(
            f"Git no longer has {landing.commit_id}, the commit of {landing.id}. Find the change "
            f"with `git log --grep {landing.id}`, and revert it by hand."
        )
    return landing


def _built_on(project: Repository, db: Connection, landing: Run) -> list[str]:
    dependents = {it.id for it in dependencies.dependents(db, landing.issue_id, BLOCKS)}
    paths = _paths(project, landing)
    later = (run for run in runs.ended_after(db, landing.ended_at or 0) if run.is_standing)
    others = (run for run in later if run.issue_id != landing.issue_id)
    found = (run for run in others if run.issue_id in dependents or paths & _paths(project, run))
    return list(dict.fromkeys(run.issue_id for run in found))


def _paths(project: Repository, landing: Run) -> set[str]:
    """Return the paths it changed: none if git has pruned the commit, as after a squash."""
    commit = project.git.resolve(str(landing.commit_id))
    return set(trees.changed_paths(project.git, f"{commit}^", commit)) if commit else set()
