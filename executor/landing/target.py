"""The target branch that runs land on, and the base branch that it follows."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from urllib.parse import quote

from executor.errors import UsageError
from executor.landing.backends import make_backend
from executor.landing.backends.base import Backend
from executor.landing.backends.local import Locker
from executor.landing.bases import find_base
from executor.landing.commits import Commit, commits, message_of
from executor.landing.remote import RemoteBranch, remote_branch
from executor.landing.shared_remote import SharedRemote, shared_remote_of
from executor.landing.style import CommitStyle, read_style
from executor.landing.worktrees import checkout_of
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from storage.files import replace_atomically
from storage.git import Git
from storage.ledger import revisions
from storage.ledger.landings.survey import Survey, TargetRefs, expected_on, survey
from storage.ledger.runs import Run
from storage.refs import FORK_POINTS, HEADS, backup_of

__all__ = ["HEADS", "Commit", "Target", "checkout_of", "commits", "find_target", "message_of"]
_style_at = lru_cache(maxsize=1)(read_style)


@dataclass(frozen=True)
class Target:
    """The branch that runs land on. `backend` holds what depends on where that branch lives."""

    git: Git
    name: str
    base_ref: str
    remote: RemoteBranch | None  # the base, if it is on a remote
    base_memo: Path  # names the base that the target followed last
    lock: Locker
    # For a commit of the base, the latest tip that is known to descend from it.
    _descendant: dict[str, str] = field(default_factory=dict, compare=False)
    hub: SharedRemote | None = None  # the remote that it lives on; None for a local branch
    expected: Callable[[], list[Run]] = list  # the landings that the ledger says it has
    leaving: Callable[[], set[str]] = set  # the runs of those that a revision has withdrawn

    @cached_property
    def backend(self) -> Backend:
        return make_backend(self.git, self.name, self.lock, self.hub)

    @property
    def is_remote(self) -> bool:
        return bool(self.backend.remote_name)

    @property
    def ref(self) -> str:
        return self.backend.ref

    @property
    def fork_point_ref(self) -> str:
        """The ref of the fork point: the commit of the base that the target was last built on."""
        return self.backend.local_ref(FORK_POINTS + self.name)

    @property
    def refs(self) -> TargetRefs:
        return TargetRefs(self.ref, self.fork_point_ref, backup_of(self.ref))

    @property
    def base_name(self) -> str:
        return self.base_ref.split("/", 2)[-1]

    @property
    def base_branch(self) -> str:
        return self.remote.branch if self.remote else self.base_name

    def fetch(self) -> None:
        """Fetch what other machines have pushed. A local target has nothing to fetch."""
        self.backend.fetch(self.base_branch)

    def fresh_tip(self, *, unless: str | None = None) -> str:
        """Fetch and return the tip. Skip the fetch if the tip is already `unless`."""
        tip = self.tip()
        has_fetched = tip != unless and self.backend.fetch(self.base_branch, retry=True)
        return self.tip() if has_fetched else tip

    def base_tip(self) -> str:
        if tip := self.git.resolve(self.base_ref):
            return tip
        raise UsageError(f"The base, {self.base_name}, is gone. Name another with --base.")

    def commit_style(self) -> CommitStyle:
        """Return the style of the base. From the tip, each run would search every landing."""
        return _style_at(self.git, self.git.resolve(self.base_ref) or self.tip())

    def base_upstream(self) -> str:
        """Return the ref that the base tracks, or an empty string."""
        return self.git("for-each-ref", "--format=%(upstream)", self.base_ref)

    def behind_upstream(self) -> int:
        """Count the commits that the base lacks of its upstream, as last fetched."""
        upstream = self.base_upstream()
        if not (upstream and self.git.resolve(upstream)):
            return 0
        return int(self.git("rev-list", "--count", f"{self.base_ref}..{upstream}"))

    def tip(self) -> str:
        return self.git.resolve(self.ref) or self.base_tip()

    def stands_on_base(self) -> bool:
        """Return whether the target is built on the base's tip, with just the right landings.

        While the tip only advances, just its new commits are walked.
        """
        base, tip, fork_point, backup = self.git.resolve_each(self.base_ref, *self.refs)
        if not (base and tip and fork_point == base) or self.leaving():
            return False
        seen = self._descendant.get(base)
        earlier = filter(None, {seen, backup} - {tip})
        has_advanced = seen and all(self.git.is_ancestor(old, tip) for old in earlier)
        if not (has_advanced or (self.git.is_ancestor(base, tip) and self.survey().is_whole)):
            return False
        self._descendant.clear()
        self._descendant[base] = tip
        return True

    def survey(self) -> Survey:
        """Compare the target with the landings in the ledger.

        The ledger is read before the fetch, or another machine's landing could seem missing.
        """
        expected = self.expected()
        look = partial(survey, self.git, self.refs, self.base_ref, expected)
        if (found := look()).is_whole or not self.backend.fetch(self.base_branch):
            return found
        if not (found := look()).lost:
            return found
        self.backend.fetch_commits([str(run.commit_id) for run in found.lost])
        return look()

    def last_base_ref(self) -> str | None:
        return _read_memo(self.base_memo)

    def save_base(self) -> None:
        if self.last_base_ref() != self.base_ref:
            replace_atomically(self.base_memo, os.fsencode(self.base_ref))

    def waiting(self) -> list[Commit]:
        """Return the commits that the target has on top of the base, oldest first."""
        return self.only_in(self.tip())

    def only_in(self, tip: str, *but_not: str) -> list[Commit]:
        """Return the commits of a tip that neither the base nor `but_not` has, oldest first."""
        fork_point = self.git.resolve(self.fork_point_ref) or self.base_tip()
        known = (fork_point, self.base_ref, *but_not)
        return commits(self.git, "--first-parent", tip, "--not", *known)

    def move_blocker(self) -> str | None:
        return self.backend.move_blocker()

    def swap(self, old: str, new: str) -> bool:
        return self.backend.swap(old, new)


def find_target(project: Project) -> Target:
    """Return the target that the settings name, or raise if it cannot be used."""
    git, name = project.git, project.settings.into
    if name.startswith("-") or git.attempt("check-ref-format", HEADS + name).status != 0:
        raise UsageError(f"{name!r} is not a name that a branch can have. Give --into another.")
    memo, shared = _base_memo(project, name), shared_remote_of(project)
    base_ref = find_base(project, shared, last=_read_memo(memo))
    remote = remote_branch(git, base_ref)
    expected = partial(expected_landings, project, name, remote=bool(shared))
    leaving = partial(_leaving, project, expected)
    target = Target(
        git,
        name,
        base_ref,
        remote,
        memo,
        project.lock,
        hub=shared,
        expected=expected,
        leaving=leaving,
    )
    if target.ref == target.base_ref:
        raise UsageError(
            f"{name} cannot be both the base and the target. To have work arrive on it at once, "
            "leave --into out and use --auto-accept."
        )
    if not git.resolve(target.fork_point_ref) and not all(c.run_id for c in target.waiting()):
        raise UsageError(
            f"The branch {name} has commits of its own, which following {target.base_name} would "
            "rewrite. Give --into a new branch, or make that one the base with --base."
        )
    return target


def expected_landings(project: Store, name: str, *, remote: bool = False) -> list[Run]:
    clone = project.clone if project.is_shared else None
    with project.reading() as db:
        return expected_on(db, name, clone=clone, remote=remote)


def _leaving(project: Store, expected: Callable[[], list[Run]]) -> set[str]:
    """Ask the cheap question first: this is called on every tick, and there are seldom any."""
    with project.reading() as db:
        anywhere = {run.id for run in revisions.leaving(db)}
    return anywhere and anywhere & {run.id for run in expected()}


def base_last_followed(project: Repository, name: str) -> str | None:
    return _read_memo(_base_memo(project, name))


def _base_memo(project: Repository, name: str) -> Path:
    return project.state / f"{quote(name, safe='')}.base"


def _read_memo(memo: Path) -> str | None:
    return os.fsdecode(memo.read_bytes()) if memo.exists() else None
