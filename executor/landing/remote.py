"""A base that lives on a remote, and is fetched now and then."""

import os
import time
from dataclasses import dataclass

from executor.durations import spell_duration
from executor.process import running
from executor.process.output import end_of
from executor.process.running import Command, Cut
from executor.project import Project
from storage.git import NO_HOOKS, Git

REMOTES = "refs/remotes/"
SECONDS_BETWEEN_FETCHES = 60
LONGEST_FETCH = 120
ONLY_THE_BRANCH = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")


@dataclass
class RemoteBranch:
    remote: str
    branch: str
    due_at: float = 0.0
    failing: bool = False

    def fetch_if_due(self, project: Project) -> None:
        """A failure is told once, and work goes on from what was fetched last."""
        if time.monotonic() < self.due_at:
            return
        problem = self._fetch(project)
        self.due_at = time.monotonic() + SECONDS_BETWEEN_FETCHES
        if problem and not self.failing:
            words = f"Could not fetch {self.remote}/{self.branch}, so its last known commit serves."
            project.note("warning", f"{words}\n{problem}")
        self.failing = bool(problem)

    def _fetch(self, project: Project) -> str | None:
        refspec = f"+refs/heads/{self.branch}:{REMOTES}{self.remote}/{self.branch}"
        argv = ["git", *NO_HOOKS, "fetch", "--quiet", *ONLY_THE_BRANCH, "--", self.remote, refspec]
        log = project.state / "fetch.log"
        # Unlike our other git calls this one can hang, so it runs where it can be cut short.
        command = Command(argv, project.root, os.environ | project.git.env, log, LONGEST_FETCH)
        with project.lock("fetch"):
            log.write_bytes(b"")
            ended = running.run(command, project.stop)
            if ended.status == 0 or ended.cut is Cut.STOPPED:
                return None
            if ended.cut:
                return f"It ran over {spell_duration(LONGEST_FETCH)}."
            return end_of(log) or f"git exited with {ended.status}."


def remote_branch(git: Git, ref: str) -> RemoteBranch | None:
    if not ref.startswith(REMOTES):
        return None
    for remote in sorted(git.lines("remote"), key=len, reverse=True):  # a name may hold a slash
        if ref.startswith(prefix := f"{REMOTES}{remote}/"):
            return RemoteBranch(remote, ref.removeprefix(prefix))
    return None
