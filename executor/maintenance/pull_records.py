"""Record what became of a run's pull request, whether `gh` or a forge's client told us."""

from executor.backlog import ACTOR
from executor.landing.follow_base import follow_base
from executor.landing.references import link_to
from executor.landing.target import Target
from executor.outcome import Outcome
from executor.project import Project
from executor.run import messages
from executor.run.finish import finish_merged, finish_unmerged
from executor.run.finish.pull_request import resume
from storage.ledger import runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import OPEN
from storage.tracker import changes, lookup

HAS_TO_WAIT = "Its pull request has to wait, and will be tried again. {fault}"
CLOSED_UNMERGED = "{url} was closed without being merged."
STILL_AWAITED = "It still waits for {request}. Merge that, or close it and then retry."
NOT_ON_BASE = "It was merged, but {base} does not have it yet. If it never will: bd close {issue}"


def record_url(project: Project, run: Run, url: str, verb: str = "Opened") -> None:
    if run.pull_request != url:
        with project.writing() as db:
            transitions.record_pull_request(db, run.id, url)
            changes.comment(db, lookup.get(db, run.issue_id), f"{verb} {url}", author=ACTOR)
        project.log_event(EventKind.PULL_REQUEST, f"{verb} {url}", run, url=url)


def record_open(project: Project, run: Run, url: str) -> None:
    """Warn if a person reopened the issue, since no run takes it while it awaits a merge."""
    with project.reading() as db:
        issue = lookup.find(db, run.issue_id)
    if run.is_awaiting_merge and issue and issue.status == OPEN:
        warn_once(project, run, STILL_AWAITED.format(request=url))


def record_closed(project: Project, run: Run, url: str) -> None:
    finish_unmerged(project, run, CLOSED_UNMERGED.format(url=url))


def record_reopened(project: Project, run: Run) -> None:
    if run.detail == CLOSED_UNMERGED.format(url=run.pull_request):
        resume(project, run, f"{run.pull_request} was reopened.")


def record_merged(project: Project, target: Target, run: Run, url: str, commit: str | None) -> None:
    """Land the run once the base has the merge, from which the issue's dependants must start."""
    if target.remote:
        target.remote.mark_due()
    follow_base(project, target)
    if commit and project.git.is_ancestor(commit, target.ref):
        finish_merged(project, run, commit, messages.describe_merge(run, url, target.base_name))
    else:
        warn_once(project, run, NOT_ON_BASE.format(base=target.base_name, issue=run.issue_id))


def warn_once(project: Project, run: Run, message: str) -> None:
    if (warning := f"{run.id}: {message}") not in project.warned_of:
        project.warned_of.add(warning)
        project.warn(message, run)


def closes_issue(run: Run) -> bool:
    return run.intended_outcome == Outcome.LANDED and not run.is_undo


def link_of(project: Project, run: Run) -> str:
    """Return the line with which the run's commit names its issue."""
    with project.reading() as db:
        return link_to(lookup.get(db, run.issue_id), closes=closes_issue(run))


def history_of(project: Project, run: Run) -> list[Run]:
    with project.reading() as db:
        return runs.of_issue(db, run.issue_id)
