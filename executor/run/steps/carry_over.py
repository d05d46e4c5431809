"""Start a run from the files and the session that the issue's earlier runs left."""

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from executor import trees
from executor.agents.report import Report
from executor.backlog import ACTOR
from executor.outcome import Cause, ManualAction, Outcome
from executor.run.state import SILENT_SUCCESS, RunState
from executor.run.steps.from_branch import merged_with_branch
from executor.run.steps.proposals import CUT_SHORT
from storage.ledger import issue_snapshots, revisions, runs
from storage.ledger.forge import pulls
from storage.ledger.runs import Run


class CarriedWork(NamedTuple):
    source: Run  # the latest run whose work the files now hold
    conflicts: list[str]

    @property
    def report(self) -> Report:
        """What its agent reported, less the discoveries and the cost, which are recorded."""
        if not self.source.report:
            return SILENT_SUCCESS.model_copy(update={"agent": self.source.agent})
        stored = Report.model_validate_json(self.source.report)
        summary = "" if stored.summary == CUT_SHORT.summary else stored.summary
        return stored.model_copy(update={"summary": summary, "discovered": [], "cost_usd": None})


def carry_over(job: RunState) -> CarriedWork | None:
    """Restore the work of an interrupted, answered or sent-back run, and resume its session.

    Unfinished work that conflicts is left behind. Work that was sent back is restored even so, and
    even after a failed attempt, since it was good enough to land.
    """
    with job.project.reading() as db:
        history = runs.of_issue(db, job.issue.id)
    sent_back = [run for run in revisions.since_delivery(history) if run.is_sent_back]
    before = [*_unfinished(history), *(run for run in sent_back if run.cause != Cause.REJECTED)]
    pushed = pulls.last_pushed(history) if job.shift.forge and job.project.settings.forge else None
    with_work = (run for run in before if (run.saved_ref or run == pushed) and not run.commit_id)
    carried = None
    if source := next(with_work, None):
        merge = merged_with_branch(job, history, source, pushed) if pushed else None
        merge = merge or _merged(job, revisions.saved_refs(history, source))
        if not merge or (merge.conflicts and not sent_back):
            return None  # its session would refer to changes that are not there
        job.draft = trees.scratch_commit(job.project.git, merge.tree, job.parent)
        job.sandbox.worktree.reset(job.draft, head=job.parent)
        job.conflict = merge if merge.conflicts else None
        carried = CarriedWork(source, merge.conflicts)
    # Work that a person approved was landed by a run that has no session.
    job.worker.session = _session(job, [*before, *(reversed(history) if sent_back else ())])
    return carried


def report_to_return_with(job: RunState, carried: CarriedWork) -> Report | None:
    """Return the report of work that can be delivered again as it was, so that no agent is needed.

    It left only because it built on a revised issue, or its pull request was out of date, and
    nobody has asked for anything since.
    """
    run, git = carried.source, job.project.git
    is_replay = run.pull_request and run.revised_at and not run.change_requests
    if carried.conflicts or not (is_replay or run.withdrawn_for not in (None, run.issue_id)):
        return None
    if trees.tree_of(git, job.draft) == trees.tree_of(git, job.parent):
        return None  # the revision may have taken its place, which an agent must judge
    with job.project.reading() as db:
        later = revisions.since_delivery(runs.of_issue(db, run.issue_id))
        has_failed = any(it.outcome == Outcome.FAILED and it.attempt > run.attempt for it in later)
        comments = issue_snapshots.comments_since(db, run.id, job.issue)
        is_edited = issue_snapshots.changes_since(db, run.id, job.issue)
    is_commented = run.change_requests or any(it.get("author") != ACTOR for it in comments)
    return None if has_failed or is_edited or is_commented else carried.report


def _merged(job: RunState, refs: list[str]) -> trees.Merge | None:
    """Replay the saved changes on the run's parent, in turn. Return None if git has lost one."""
    saved = [commit for ref in refs if (commit := job.project.git.resolve(ref))]
    is_whole = saved and len(saved) == len(refs)
    return trees.replay_each(job.project.git, saved, job.parent) if is_whole else None


def _session(job: RunState, earlier: Iterable[Run]) -> str | None:
    sessions = (run.session_id for run in earlier if run.agent == job.run.agent)
    return next(filter(None, sessions), None)


def _unfinished(history: list[Run]) -> list[Run]:
    """Return the interrupted and held runs just before this one, latest first."""
    earlier = [run for run in reversed(history) if run.ended_at and not _came_to_nothing(run)]
    return list(takewhile(lambda run: run.outcome in (Outcome.INTERRUPTED, Outcome.HELD), earlier))


def _came_to_nothing(run: Run) -> bool:
    """Whether it is a manual run that neither landed nor saved a person's own work."""
    released = run.errand == ManualAction.SUBMIT and run.cause == Cause.STOPPED
    return run.is_manual and not (run.commit_id or run.is_sent_back or released)
