"""A target on the shared remote. It moves by a push, and this clone has a copy of it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from executor.errors import ExecutorError
from executor.landing import fence, saved_work
from executor.landing.backends.base import Backend
from executor.landing.remote import LONGEST_FETCH, RemoteBranch
from executor.landing.shared_remote import SharedRemote, require_push_access
from executor.project import Project
from storage.ledger.runs import Run
from storage.refs import HEADS


@dataclass(frozen=True)
class RemoteBackend(Backend):
    remote: SharedRemote

    @property
    def remote_name(self) -> str:
        return self.remote.name

    def local_ref(self, ref: str) -> str:
        return self.remote.copy_of(ref)

    def refs_under(self, prefix: str) -> dict[str, str]:
        return self.remote.known_under(prefix)

    def swap(self, old: str, new: str) -> bool:
        return self.replace(old, new, {})

    def land(self, run: Run, old: str, new: str) -> bool:
        return fence.land_fenced(self.remote, run, old, new)

    def replace(self, old: str | None, new: str, other_refs: Mapping[str, str]) -> bool:
        branch = HEADS + self.name
        return self.remote.push({branch: new, **other_refs}, expecting={branch: old})

    def fetch_base(self, project: Project, base: RemoteBranch) -> None:
        """Raise on failure: work can go on from a stale base, but not without the target."""
        base.fetch_if_due(project, partial(self.remote.fetch, self.name, base.branch))

    def advance_base(self, project: Project, base_ref: str, base_branch: str, tip: str) -> None:
        """Push as the user would: with their hooks, and never by force."""
        where = ("--", self.remote.name, f"{tip}:{HEADS}{base_branch}")
        pushed = project.git.attempt("push", "--quiet", *where, timeout=LONGEST_FETCH)
        if pushed.status != 0:
            raise ExecutorError(
                f"{self.remote.name} did not take the landings, so nothing was accepted. If the "
                f"branch is protected, open a pull request from {self.name}.\n{pushed.error}"
            )
        self.fetch(base_branch)

    def fetch(self, *other_branches: str, retry: bool = False) -> bool:
        self._call(partial(self.remote.fetch, self.name, *other_branches), retry=retry)
        return True

    def fetch_commits(self, commits: list[str]) -> None:
        self.remote.fetch_commits(commits)

    def fetch_candidate(self, commit: str, base_branch: str) -> bool:
        git = self.remote.project.git
        if git.resolve(commit):
            return True
        self.fetch(base_branch, retry=True)
        return bool(git.resolve(commit))

    def publish(self, refs: Mapping[str, str], *, retry: bool = False) -> None:
        self._call(partial(self.remote.push, refs), retry=retry)

    def push_saved_work(self, run: Run) -> None:
        saved_work.push_saved_work(self.remote, run)

    def fence_off(self, run: Run) -> bool:
        fence.fence_off(self.remote, run)
        return True

    def prune(self, expired: Collection[str], before: int) -> None:
        saved_work.prune_remote_refs(self.remote, expired, before)

    def require_whole_history(self) -> None:
        self.remote.require_whole_history()

    def require_push_access(self) -> None:
        require_push_access(self.remote)

    def require_recovery(self) -> None:
        self.remote.require_recovery()

    def _call(self, call: Callable[[], object], *, retry: bool) -> object:
        return self.remote.with_retry(call) if retry else call()
