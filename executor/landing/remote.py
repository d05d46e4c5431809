"""Run git over the network, and fetch a remote base periodically."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from executor.concurrency.cancel import CancelToken
from executor.concurrency.locks import Lock
from executor.configuration.durations import format_duration
from executor.forge.git_login import with_token
from executor.process import running
from executor.process.output import end_of
from executor.process.running import Command
from executor.project import Project
from executor.project.repository import Repository
from storage.errors import GitError, Unreachable
from storage.git import NO_HOOKS, Git
from storage.ledger.events import EventKind
from storage.refs import HEADS, REMOTES

SECONDS_BETWEEN_FETCHES = 60
LONGEST_FETCH = 120
ONLY_THE_BRANCH = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")


class RemoteUnreachable(GitError, Unreachable):
    """The remote did not answer. A retry may succeed."""


@dataclass
class RemoteBranch:
    remote: str
    branch: str
    due_at: float = 0.0
    failing: bool = False

    def mark_due(self) -> None:
        """Have the next `fetch_if_due` fetch."""
        self.due_at = 0

    def fetch_if_due(self, project: Project, fetch: Callable[[], None] | None = None) -> None:
        """Fetch the branch, at most once a minute. On failure, warn once and keep the last commit.

        A given `fetch` is called instead. If it raises, the next fetch is due at once.
        """
        if time.monotonic() < self.due_at:
            return
        problem = fetch() if fetch else self._fetch(project)
        self.due_at = time.monotonic() + SECONDS_BETWEEN_FETCHES
        if problem and not self.failing:
            name = f"{self.remote}/{self.branch}"
            warning = f"Could not fetch {name}, so its last known commit serves."
            project.log_event(EventKind.WARNING, f"{warning}\n{problem}")
        self.failing = bool(problem)

    def _fetch(self, project: Project) -> str | None:
        refspec = f"+{HEADS}{self.branch}:{REMOTES}{self.remote}/{self.branch}"
        return fetch_ref(project, self.remote, refspec)


def fetch_ref(project: Project, remote: str, refspec: str, *options: str) -> str | None:
    """Fetch as the user or, failing that, with the forge's token. Return the error, if any."""
    fetch = ("fetch", "--quiet", *ONLY_THE_BRANCH, *options, "--", remote, refspec)
    with project.lock(Lock.FETCH):
        problem = over_the_network(project, fetch, project.stop, LONGEST_FETCH)
        if problem and (git := with_token(project, remote)):
            with_login = replace(project, git=git)
            problem = over_the_network(with_login, fetch, project.stop, LONGEST_FETCH)
    return None if project.stop.is_cancelled() else problem


def over_the_network(
    project: Repository, arguments: Sequence[str], stop: CancelToken, seconds: float
) -> str | None:
    """Run a git command that uses the network, and return its error, if any. Hold `Lock.FETCH`.

    Unlike our other git calls these can hang, so they run in a process that can be cancelled.
    """
    log, argv = project.state / "fetch.log", ["git", *NO_HOOKS, *arguments]
    log.write_bytes(b"")
    command = Command(argv, project.root, os.environ | project.git.env, log, seconds)
    ended = running.run(command, stop)
    if ended.status == 0:
        return None
    if ended.cut:
        return f"It ran over {format_duration(min(ended.seconds, seconds))}."
    return end_of(log) or f"git exited with {ended.status}."


def remote_branch(git: Git, ref: str) -> RemoteBranch | None:
    """Return the remote and branch of a remote-tracking ref, or None for any other ref."""
    if not ref.startswith(REMOTES):
        return None
    for remote in sorted(git.lines("remote"), key=len, reverse=True):  # a name may hold a slash
        if ref.startswith(prefix := f"{REMOTES}{remote}/"):
            return RemoteBranch(remote, ref.removeprefix(prefix))
    return None
