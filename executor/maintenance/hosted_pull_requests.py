"""Open, update and settle pull requests through the client of the `[forge]`.

A run only records that it wants one. Each step checks before it acts, so any may be repeated, and
several machines may poll at once: each pushes the work that it has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from executor import trees
from executor.concurrency.locks import Lock
from executor.forge.address import find_address, place_of
from executor.forge.errors import RequestRefused
from executor.forge.model import PullRequest
from executor.forge.protocol import ForgeClient
from executor.landing import pull_updates
from executor.landing.pull_branches import ForgeUnreachable, PullBranches, Refused, branch_of
from executor.landing.pull_requests import find_pull_target
from executor.landing.target import Target
from executor.maintenance import pull_records as records
from executor.maintenance.pull_posts import adopt, text_for
from executor.project import Project
from executor.run.finish.pull_request import finish_unmerged, replay
from executor.sandbox.worktree import saved_ref
from storage import times
from storage.ledger.forge import pulls
from storage.ledger.runs import Run
from storage.refs import HEADS

PUSHED_MEANWHILE = "{url} has commits that this work lacks. A new run will combine the two."
WORK_LOST = "Its work is no longer in this clone, so there is nothing to push."


def poll(project: Project, client: ForgeClient) -> None:
    """Settle the pull requests that were merged or closed, and push the work that is ready."""
    with project.reading() as db:
        has_any = pulls.open_runs(db) or pulls.to_push(db, project.clone)
    if has_any or project.settings.land == "pr":
        with project.lock(Lock.PULL_REQUESTS):
            _Round(project, client, *find_pull_target(project)).run()


@dataclass
class _Round:
    project: Project
    client: ForgeClient
    target: Target
    branches: PullBranches

    def run(self) -> None:
        for pull in self._open.values():
            adopt(self.project, self.client, pull, self.target.name)
        with self.project.reading() as db:
            closed = pulls.given_up(db, [pull.url for pull in self._open.values()])
        self._for_each(closed, partial(records.record_reopened, self.project))
        with self.project.reading() as db:
            unknown = pulls.closed_unpushed(db, since=times.now() - times.DAY)
        self._for_each(unknown, self._look_for_merged)
        with self.project.reading() as db:
            pushed = pulls.open_runs(db)
        self._for_each(pushed, self._settle)
        with self.project.reading() as db:
            ready = pulls.to_push(db, self.project.clone)
        self._for_each(ready, self._offer)

    @cached_property
    def _open(self) -> dict[int, PullRequest]:
        return {pull.number: pull for pull in self.client.open_pull_requests()}

    def _for_each(self, some: list[Run], step: Callable[[Run], None]) -> None:
        for run in some:
            if run.target != self.target.name or self.project.stop.requested:
                continue
            try:
                step(run)
            except Refused as refusal:
                finish_unmerged(self.project, run, str(refusal))
            except (ForgeUnreachable, RequestRefused) as fault:
                records.warn_once(self.project, run, records.HAS_TO_WAIT.format(fault=fault))

    def _look_for_merged(self, run: Run) -> None:
        """Its pull request may have opened as we were killed, and have closed the issue since."""
        if (pull := self.client.find_pull_request(*self._place_of(run))) and pull.state == "merged":
            records.record_url(self.project, run, pull.url)

    def _place_of(self, run: Run) -> tuple[str, str, str]:
        return self._head_repo(), branch_of(run.id), self.branches.base.branch

    def _settle(self, run: Run) -> None:
        project, number = self.project, pulls.number_of(run)
        pull = self._open.get(number) or self.client.pull_request(number)
        if pull and pull.state == "open":
            records.record_open(project, run, pull.url)
        elif not pull:
            finish_unmerged(project, run, f"{run.pull_request} no longer exists.")
        elif pull.state == "closed":
            records.record_closed(project, run, pull.url)
        else:
            records.record_merged(project, self.target, run, pull.url, pull.merge_commit)

    def _offer(self, run: Run) -> None:
        """Put the work in the pull request that it revises, if that is open, or in a new one."""
        if not (work := self.project.git.resolve(saved_ref(run.id))):
            raise Refused(WORK_LOST)
        revised = pulls.last_pushed(records.history_of(self.project, run))
        pull = self.client.pull_request(pulls.number_of(revised)) if revised else None
        if pull and pull.state == "open":
            self._update(pull, run, work)
        elif not revised or revised.parked:  # otherwise it has just ended, and is settled first
            self._create(run, work)

    def _create(self, run: Run, work: str) -> None:
        where = self._place_of(run)
        if not (pull := self.client.find_pull_request(*where)):
            self.branches.create(branch_of(run.id), work)
            pull = self.client.create_pull_request(*where, *text_for(self.project, run, work))
        pull_updates.note_included(self.project.git, run.id, work)
        records.record_url(self.project, run, pull.url)

    def _update(self, pull: PullRequest, run: Run, work: str) -> None:
        project, git = self.project, self.project.git
        if not (head := self.branches.fetch(pull.branch)):
            raise ForgeUnreachable(f"{self.branches.remote} has no branch {pull.branch}.")
        is_there = trees.tree_of(git, head) == trees.tree_of(git, work)  # as after a kill
        included = pull_updates.included_in(git, records.history_of(project, run), run)
        if not is_there and head != included:
            replay(project, run, PUSHED_MEANWHILE.format(url=pull.url))
            return
        self._push(pull.branch, head, pushed := pull_updates.on_top(git, work, head))
        pull_updates.note_included(git, run.id, pushed)
        if (body := text_for(project, run, work, pull.body).body) != pull.body:
            self.client.edit_pull_request(pull.number, body)
        records.record_url(project, run, pull.url, "Updated")

    def _push(self, branch: str, head: str, commit: str) -> None:
        """Add to the branch as it was fetched. Nothing is ever forced over another commit."""
        try:
            self.branches.push(branch, commit, f"--force-with-lease={HEADS}{branch}:{head}")
        except Refused as refusal:
            if self.branches.fetch(branch) == head:
                raise
            raise ForgeUnreachable(f"{branch} has just changed.") from refusal

    def _head_repo(self) -> str:
        if (remote := self.branches.remote) == self.branches.base.remote:
            return find_address(self.project).repo
        if place := place_of(self.project.git, remote):
            return place.repo
        raise ForgeUnreachable(f"remote.pushDefault names {remote}, which is not on the forge.")
