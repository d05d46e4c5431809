"""Opening the pull requests that runs wait on, and polling them until they are merged or closed.

A run only records that it wants one. Each step checks before it acts, so any may be repeated.
"""

import time

from executor.backlog import ACTOR
from executor.concurrency.locks import Lock
from executor.landing.follow_base import follow_base
from executor.landing.pull_requests import Forge, ForgeUnreachable, PullRequest, Refused, branch_of
from executor.landing.references import link_to
from executor.outcome import Outcome
from executor.run import messages
from executor.run.context import ExecutorContext
from executor.run.finish import finish_merged, finish_unmerged
from executor.sandbox.worktree import saved_ref
from storage.ledger import runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import OPEN
from storage.tracker import changes, lookup

POLL_INTERVAL_SECONDS = 60
STILL_AWAITED = "It still waits for {request}. Merge that, or close it and then retry."
NOT_UPDATED = "Could not update {request}, so a new one replaces it. Close that one. {refusal}"
NOT_ON_BASE = "It was merged, but {base} does not have it yet. If it never will: bd close {issue}"


class PullRequestWatch:
    """Polls the pull requests of one target. It does nothing unless `land` is "pr"."""

    def __init__(self, shift: ExecutorContext) -> None:
        self._context, self._project = shift, shift.project
        self._polled_at: dict[str, float] = {}
        self._last_warning: dict[str, str] = {}

    def poll(self) -> None:
        if not (forge := self._context.forge):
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
        self._polled_at[run.id] = time.monotonic()
        try:
            if found := forge.find(self._branch(run)):
                self._record_url(run, found.url)
                self._act_on(forge, run, found)
            elif run.pull_request == branch_of(run.id):
                self._open(forge, run)
            else:
                finish_unmerged(self._project, run, f"{run.pull_request} no longer exists.")
        except Refused as refusal:
            finish_unmerged(self._project, run, str(refusal))
        except ForgeUnreachable as fault:
            self._warn(run, f"Its pull request has to wait, and will be tried again. {fault}")

    def _branch(self, run: Run) -> str:
        """A pull request stays on the branch of the run that opened it, whoever revises it."""
        return branch_of(
            next(it.id for it in self._history(run) if it.pull_request == run.pull_request)
        )

    def _open(self, forge: Forge, run: Run) -> None:
        """Put the work in the pull request that it revises, if that is open, or in a new one."""
        work, link = saved_ref(run.id), self._link(run)
        offered = [it for it in self._history(run) if it.pull_request and it.id != run.id]
        if offered and (revised := offered[-1]).revised_at and not revised.commit_id:
            branch = self._branch(revised)
            if (found := forge.find(branch)) and found.state == "OPEN":
                try:
                    forge.update(found.url, branch, work, saved_ref(revised.id), link, run)
                except Refused as refusal:
                    self._warn(run, NOT_UPDATED.format(request=found.url, refusal=refusal))
                else:
                    self._record_url(run, found.url, "Updated")
                    return
        self._record_url(run, forge.open(branch_of(run.id), work, link, run))

    def _history(self, run: Run) -> list[Run]:
        with self._project.reading() as db:
            return runs.of_issue(db, run.issue_id)

    def _act_on(self, forge: Forge, run: Run, found: PullRequest) -> None:
        project, target = self._project, self._context.target
        if found.state == "CLOSED":
            finish_unmerged(project, run, f"{found.url} was closed without being merged.")
        elif found.state == "OPEN" and self._is_reopened(run):
            self._warn(run, STILL_AWAITED.format(request=found.url))
        elif found.state == "MERGED":
            forge.base.mark_due()  # its dependants must start from the merged work
            follow_base(project, target)
            if found.merge_commit and project.git.is_ancestor(found.merge_commit, target.ref):
                account = messages.describe_merge(run, found.url, target.base_name)
                finish_merged(project, run, found.merge_commit, account)
            else:
                self._warn(run, NOT_ON_BASE.format(base=target.base_name, issue=run.issue_id))

    def _link(self, run: Run) -> str:
        closes = run.intended_outcome == Outcome.LANDED and not run.is_undo
        with self._project.reading() as db:
            return link_to(lookup.get(db, run.issue_id), closes=closes)

    def _is_reopened(self, run: Run) -> bool:
        """Whether a person reopened the issue. No run takes it while its request is open."""
        with self._project.reading() as db:
            return lookup.get(db, run.issue_id).status == OPEN

    def _record_url(self, run: Run, url: str, verb: str = "Opened") -> None:
        if run.pull_request != url:
            with self._project.writing() as db:
                transitions.record_pull_request(db, run.id, url)
                changes.comment(db, lookup.get(db, run.issue_id), f"{verb} {url}", author=ACTOR)
            self._project.log_event(EventKind.PULL_REQUEST, f"{verb} {url}", run, url=url)

    def _warn(self, run: Run, message: str) -> None:
        if self._last_warning.get(run.id) != message:
            self._last_warning[run.id] = message
            self._project.warn(message, run)
