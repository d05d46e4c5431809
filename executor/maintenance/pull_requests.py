"""Opening pull requests through `gh`, and polling them until they are merged or closed.

A run only records that it wants one. Each step checks before it acts, so any may be repeated.
"""

import time

from executor.concurrency.locks import Lock
from executor.landing.pull_branches import ForgeUnreachable, Refused, branch_of, is_unopened
from executor.landing.pull_requests import Forge, PullRequest
from executor.landing.pull_updates import branch_for
from executor.maintenance import pull_records as records
from executor.maintenance.pull_records import NOT_ON_BASE as NOT_ON_BASE
from executor.maintenance.pull_records import STILL_AWAITED as STILL_AWAITED
from executor.run.context import ExecutorContext
from executor.run.finish import finish_unmerged
from executor.sandbox.worktree import saved_ref
from storage.ledger import runs
from storage.ledger.runs import Run

POLL_INTERVAL_SECONDS = 60
NOT_UPDATED = "Could not update {request}, so a new one replaces it. Close that one. {refusal}"


class PullRequestWatch:
    """Polls the pull requests of one target. It does nothing unless they go through `gh`."""

    def __init__(self, shift: ExecutorContext) -> None:
        self._context, self._project = shift, shift.project
        self._polled_at: dict[str, float] = {}

    def poll(self) -> None:
        if not isinstance(forge := self._context.forge, Forge):
            return
        with self._project.lock(Lock.PULL_REQUESTS):
            with self._project.reading() as db:
                awaited = runs.merges_to_poll(db, self._context.target.name)
            for run in awaited:
                if not self._project.stop.requested and self._is_due(run):
                    self._poll_one(forge, run)

    def _is_due(self, run: Run) -> bool:
        last = self._polled_at.get(run.id)
        return last is None or time.monotonic() - last >= POLL_INTERVAL_SECONDS

    def _poll_one(self, forge: Forge, run: Run) -> None:
        project = self._project
        self._polled_at[run.id] = time.monotonic()
        try:
            if found := forge.find(branch_for(records.history_of(project, run), run)):
                records.record_url(project, run, found.url)
                self._act_on(run, found)
            elif is_unopened(run):
                self._open(forge, run)
            else:
                finish_unmerged(project, run, f"{run.pull_request} no longer exists.")
        except Refused as refusal:
            finish_unmerged(project, run, str(refusal))
        except ForgeUnreachable as fault:
            records.warn_once(project, run, records.HAS_TO_WAIT.format(fault=fault))

    def _open(self, forge: Forge, run: Run) -> None:
        """Put the work in the pull request that it revises, if that is open, or in a new one."""
        project, history = self._project, records.history_of(self._project, run)
        work, link = saved_ref(run.id), records.link_of(project, run)
        offered = [it for it in history if it.pull_request and it.id != run.id]
        if offered and (revised := offered[-1]).revised_at and not revised.commit_id:
            branch = branch_for(history, revised)
            if (found := forge.find(branch)) and found.state == "OPEN":
                try:
                    forge.update(found.url, branch, work, saved_ref(revised.id), link, run)
                except Refused as refusal:
                    project.warn(NOT_UPDATED.format(request=found.url, refusal=refusal), run)
                else:
                    records.record_url(project, run, found.url, "Updated")
                    return
        records.record_url(project, run, forge.open(branch_of(run.id), work, link, run))

    def _act_on(self, run: Run, found: PullRequest) -> None:
        project, target = self._project, self._context.target
        if found.state == "OPEN":
            records.record_open(project, run, found.url)
        elif found.state == "CLOSED":
            records.record_closed(project, run, found.url)
        else:
            records.record_merged(project, target, run, found.url, found.merge_commit)
