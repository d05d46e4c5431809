"""The git remote through which several machines share their work.

It holds the target, and under `refs/vc/` all that one machine must see of another's work. Each
clone has a copy of those refs, as it last fetched or pushed them.
"""

import re
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from executor import trees
from executor.concurrency.cancel import CancelToken, LinkedCancelToken
from executor.concurrency.locks import Lock
from executor.errors import UsageError
from executor.landing.remote import (
    LONGEST_FETCH,
    ONLY_THE_BRANCH,
    RemoteUnreachable,
    over_the_network,
)
from executor.landing.retry import compare_and_swap, retrying
from executor.project import Project
from storage.errors import GitError
from storage.ledger.target_remotes import get_remote
from storage.refs import HEADS, OLD_TIPS, OURS, SAVED, copy_of

GRACE_SECONDS = 10  # after Ctrl+C, for pushing the saved work
PROBE_SECONDS = 3
Refs = Mapping[str, str | None]  # None: there is no such ref
T = TypeVar("T")
# How hosts such as GitHub report a temporary fault of their own, in the form of a refusal.
HOSTS_FAULT = re.compile(
    r"^!.*(\[remote failure\]|\((failure|Internal Server Error|Service Unavailable)\))",
    re.MULTILINE,
)


class Rejected(GitError):
    """The remote refused this push, though it takes others."""


@dataclass(frozen=True)
class SharedRemote:
    project: Project
    name: str
    longest_call: float = LONGEST_FETCH
    _failing: threading.Event = field(default_factory=threading.Event, compare=False)

    def copy_of(self, ref: str) -> str:
        return copy_of(self.name, ref)

    def known(self, ref: str) -> str | None:
        """Return the commit of a remote ref as last fetched or pushed."""
        return self.project.git.resolve(self.copy_of(ref))

    def known_under(self, prefix: str) -> dict[str, str]:
        copies = self.copy_of(prefix)
        found = self.project.git.refs(copies)
        return {prefix + copy.removeprefix(copies): commit for copy, commit in found.items()}

    def require_whole_history(self) -> None:
        """Refuse a shallow clone, in which a merged landing looks as if it no longer applied."""
        if (self.project.git_dir / "shallow").exists():
            raise UsageError("--remote needs the whole history. Run `git fetch --unshallow`.")

    def fetch(self, *branches: str) -> None:
        """Update our copies of vc's refs and of these branches."""
        # As patterns, since git refuses to fetch by name a branch that is not there yet.
        wanted = [f"{OURS}*", *(f"{HEADS}{branch}*" for branch in branches)]
        refspecs = [f"+{pattern}:{self.copy_of(pattern)}" for pattern in wanted]
        options = ("--quiet", "--prune", "--no-prune-tags", "--refmap=", *ONLY_THE_BRANCH)
        with self.project.lock(Lock.FETCH):
            before = self.known_under(SAVED)
            if problem := self._git("fetch", *options, "--", self.name, *refspecs):
                raise RemoteUnreachable(f"Could not fetch from {self.name}: {problem}")
            self._adopt_saved_work(before)

    def fetch_commits(self, commits: list[str]) -> None:
        """Fetch commits by hash. It is no error if the remote no longer has one."""
        with self.project.lock(Lock.FETCH):
            for commit in reversed(commits):  # the newest brings the others
                if not self.project.git.resolve(commit):
                    self._git("fetch", "--quiet", *ONLY_THE_BRANCH, "--", self.name, commit)

    def push(self, updates: Refs, expecting: Refs | None = None) -> bool:
        """Move all of the refs or none. Return False if one of them is no longer as expected.

        A refusal counts against the push only if the remote takes another, and then refuses again.
        """
        expected = expecting or {}

        def has_moved() -> bool:
            self.fetch(*(ref.removeprefix(HEADS) for ref in expected if ref.startswith(HEADS)))
            return any(self.known(ref) != old for ref, old in expected.items())

        move = partial(self._push, updates, expected)
        try:
            return compare_and_swap(move, Rejected, has_moved)
        except Rejected:
            self.probe()
        return compare_and_swap(move, Rejected, has_moved, wait_for_lock=False)

    def probe(self) -> None:
        """Check that the remote takes pushes, by pushing an empty commit and deleting it."""
        ref = f"{OURS}probes/{self.project.executor_id}-{threading.get_native_id()}"
        try:
            self._push({ref: trees.marker_commit(self.project.git, "May vc push here?")}, {})
            self._push({ref: None}, {})
        except Rejected as refusal:
            self._failing.set()
            reason = str(refusal).partition("\n")[2]
            raise RemoteUnreachable(f"{self.name} refuses every push.\n{reason}") from refusal

    def require_recovery(self) -> None:
        """Probe the remote if the last push failed, so that no agent is paid while it is down."""
        if self._failing.is_set():
            self.probe()

    def with_retry(self, call: Callable[[], T]) -> T:
        """Retry while the remote is unreachable.

        A run's work is paid for, so it waits as long for the remote as for the database.
        """
        stop, lease = self.project.stop, self.project.lease

        def should_give_up() -> bool:
            return stop.is_cancelled() or lease.has_lapsed()

        return retrying(RemoteUnreachable, self.project.settings.lease, should_give_up)(call)

    def _push(self, updates: Refs, expected: Refs) -> None:
        leases = [f"--force-with-lease={ref}:{old or ''}" for ref, old in expected.items()]
        refspecs = [
            f"{'' if ref in expected else '+'}{new or ''}:{ref}" for ref, new in updates.items()
        ]
        options = ("--atomic", "--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        with self.project.lock(Lock.FETCH):  # or an older fetch could set our copies back
            self._push_large_files(updates)
            problem = self._git("push", *options, *leases, "--", self.name, *refspecs)
            if problem and "\n!" in f"\n{problem}" and not HOSTS_FAULT.search(problem):
                raise Rejected(f"{self.name} refused the push.\n{problem}")
            if problem:
                self._failing.set()
                raise RemoteUnreachable(f"Could not push to {self.name}: {problem}")
            self._failing.clear()
            self._set({self.copy_of(ref): new for ref, new in updates.items()})

    def _push_large_files(self, updates: Refs) -> None:
        """Push Git LFS files. Git leaves this to a hook, and we run none."""
        commits = [new for new in updates.values() if new]
        has_stored_any = (self.project.git_dir / "lfs" / "objects").is_dir()
        if not (commits and has_stored_any and shutil.which("git-lfs")):
            return
        if problem := self._git("lfs", "push", "--", self.name, *commits):
            raise RemoteUnreachable(f"Could not push Git LFS files to {self.name}: {problem}")

    def _adopt_saved_work(self, before: Refs) -> None:
        """Copy saved work to its usual ref, so `git show` finds it. Never overwrite our own."""
        if kept := self.known_under(SAVED) | self.known_under(OLD_TIPS):
            here = self.project.git.refs(SAVED, OLD_TIPS)
            changed = [ref for ref in kept if here.get(ref) != kept[ref]]
            self._set({it: kept[it] for it in changed if here.get(it) in (None, before.get(it))})

    def _set(self, refs: Refs) -> None:
        commands = (f"update {it} {new}\n" if new else f"delete {it}\n" for it, new in refs.items())
        if script := "".join(commands):
            self.project.git("update-ref", "--stdin", stdin=script)

    def _git(self, *arguments: str) -> str | None:
        project, grace_ends = self.project, time.monotonic() + GRACE_SECONDS
        has_lapsed = project.lease.watch()

        def should_cancel() -> bool:
            return time.monotonic() > grace_ends and (project.stop.is_cancelled() or has_lapsed())

        stop = LinkedCancelToken(CancelToken(), should_cancel)
        return over_the_network(project, arguments, stop, self.longest_call)


def require_push_access(hub: SharedRemote) -> None:
    """Raise unless vc can push unattended, so that this is known before an agent is paid."""
    hub.require_whole_history()
    try:
        retrying(RemoteUnreachable, PROBE_SECONDS, hub.project.stop.is_cancelled)(hub.probe)
    except GitError as fault:
        raise UsageError(
            f"vc must be able to push refs under {OURS} to {hub.name}, atomically and with no "
            f"prompt. Check that `git push {hub.name}` works unattended.\n{fault}"
        ) from fault


def shared_remote_of(project: Project) -> SharedRemote | None:
    return SharedRemote(project, project.settings.remote) if project.settings.remote else None


def shared_remote_of_target(project: Project, name: str) -> SharedRemote | None:
    """Return the remote that a target's runs landed on, whatever the settings are now."""
    with project.reading() as db:
        recorded = get_remote(db, name)
    return SharedRemote(project, project.settings.remote or recorded.remote) if recorded else None


def ref_on(hub: SharedRemote | None, name: str) -> str:
    return hub.copy_of(HEADS + name) if hub else HEADS + name


def ref_of_target(project: Project, name: str) -> str:
    return ref_on(shared_remote_of_target(project, name), name)
