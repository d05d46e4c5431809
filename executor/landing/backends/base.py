"""The operations in which a local and a remote target differ."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from executor.landing.remote import RemoteBranch
from executor.project import Project
from storage.ledger.runs import Run
from storage.refs import HEADS


@dataclass(frozen=True)
class Backend:
    """Reads and moves one target branch. What only a remote needs does nothing by default."""

    name: str

    @property
    def ref(self) -> str:
        """The ref under which this clone has the target's tip."""
        return self.local_ref(HEADS + self.name)

    @property
    def remote_name(self) -> str | None:
        return None

    def local_ref(self, ref: str) -> str:
        """Return the name that one of the backend's refs has in this clone."""
        return ref

    @abstractmethod
    def refs_under(self, prefix: str) -> dict[str, str]:
        """Return the commit of each of the backend's refs with this prefix, without fetching."""

    def move_blocker(self) -> str | None:
        """Return why the target must not be moved now, or None if it may."""
        return None

    @abstractmethod
    def swap(self, old: str, new: str) -> bool:
        """Move the target from `old` to `new`. Return False if someone else moved it first."""

    def land(self, run: Run, old: str, new: str) -> bool:
        """Swap on behalf of a run. This is the run's commit point."""
        return self.swap(old, new)

    @abstractmethod
    def replace(self, old: str | None, new: str, other_refs: Mapping[str, str]) -> bool:
        """Move the target and other refs atomically. Return False if another machine was first."""

    @abstractmethod
    def fetch_base(self, project: Project, base: RemoteBranch) -> None:
        """Fetch a base that is on a remote, if a fetch is due."""

    @abstractmethod
    def advance_base(self, project: Project, base_ref: str, base_branch: str, tip: str) -> None:
        """Fast-forward the base to accepted landings."""

    def fetch(self, *other_branches: str, retry: bool = False) -> bool:
        """Fetch the target, vc's refs and these branches. Return False if there is no remote."""
        return False

    def fetch_commits(self, commits: list[str]) -> None:
        """Fetch whichever of these commits the remote still has."""

    def fetch_candidate(self, commit: str, base_branch: str) -> bool:
        """Fetch a commit of the merge queue if need be. Return False if it was withdrawn."""
        return True

    def publish(self, refs: Mapping[str, str], *, retry: bool = False) -> None:
        """Let other machines see these refs, say to stack their changes on a queued commit."""

    def push_saved_work(self, run: Run) -> None:
        """Let other machines see the work of a run that ended without landing."""

    def fence_off(self, run: Run) -> bool:
        """Stop a run from landing later, then fetch. Return False if there is no remote."""
        return False

    def prune(self, expired: Collection[str], before: int) -> None:
        """Delete the remote's refs that have expired or that no run needs."""

    def require_whole_history(self) -> None:
        """Raise if the clone is too shallow to rebuild the target."""

    def require_push_access(self) -> None:
        """Raise unless vc can push unattended. Called before any agent is paid."""

    def require_recovery(self) -> None:
        """Raise if the last push failed and the remote still takes none."""
