"""Push and fetch the branches of pull requests."""

import os
from dataclasses import dataclass
from functools import cached_property

from executor.errors import ExecutorError
from executor.forge.git_login import with_token
from executor.landing.remote import RemoteBranch, fetch_ref
from executor.project import Project
from storage.git import Git, GitResult
from storage.ledger.runs import Run
from storage.refs import HEADS, OURS, copy_of

LONGEST_CALL = 120
ONLY_THE_COMMIT = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")


class ForgeUnreachable(ExecutorError):
    """A push, a fetch or a call of `gh` failed. A retry may succeed."""


class Refused(ExecutorError):
    """The remote refused this commit."""


def branch_of(run_id: str) -> str:
    return f"vc/{run_id}"


def is_unopened(run: Run) -> bool:
    """Whether the run's pull request has yet to be opened. Until then, it records the branch."""
    return run.pull_request == branch_of(run.id)


@dataclass(frozen=True)
class PullBranches:
    project: Project
    base: RemoteBranch

    @cached_property
    def remote(self) -> str:
        """Where `git push` would send a new branch, which may be a fork of the base's remote."""
        chosen = self.project.settings.forge and self.project.git.setting("remote.pushDefault")
        return chosen or self.base.remote

    def create(self, branch: str, commit: str) -> None:
        try:
            self.push(branch, commit)
        except Refused:
            self._require_pushes_to_work(branch, commit)
            raise

    def push(self, branch: str, commit: str, *options: str) -> None:
        """Push as the user or, where git has no login of its own, with the forge's token."""
        git, refspec = self.project.git, f"{commit}:{HEADS}{branch}"
        pushed = _push(git, self.remote, refspec, *options)
        is_shut_out = pushed.status != 0 and not _is_refusal(pushed)
        if is_shut_out and (with_login := with_token(self.project, self.remote, push=True)):
            if "--no-verify" not in options:
                self._require_consent_of_hook(branch, commit)
            pushed = _push(with_login, self.remote, refspec, *options, "--no-verify")
        if _is_refusal(pushed):
            raise Refused(f"{self.remote} refused the branch {branch}.\n{pushed.error}")
        if pushed.status != 0:
            raise ForgeUnreachable(f"Could not push to {self.remote}: {pushed.error}")

    def fetch(self, branch: str) -> str | None:
        """Return the branch's commit as it is now, or None if the remote has no such branch."""
        copy = copy_of(self.remote, HEADS + branch)
        # A pattern, unlike a name, is no error if it matches nothing, and prunes our copy.
        if problem := fetch_ref(self.project, self.remote, f"+{HEADS}{branch}*:{copy}*", "--prune"):
            raise ForgeUnreachable(f"Could not fetch {branch} from {self.remote}: {problem}")
        self.project.stop.check()
        return self.project.git.resolve(copy)

    def _require_consent_of_hook(self, branch: str, commit: str) -> None:
        """Run the pre-push hook apart from the push, in which it would see the token."""
        tried = _push(self.project.git, os.curdir, f"{commit}:{OURS}{branch}", "--dry-run")
        if tried.status != 0:
            raise ForgeUnreachable(f"The pre-push hook failed: {tried.error or tried.output}")

    def _require_pushes_to_work(self, branch: str, commit: str) -> None:
        """Raise if the remote refuses even the commit's parent: then the work is not the cause."""
        probe = f"{branch}-probe"
        try:
            self.push(probe, f"{commit}^", "--no-verify")
        except Refused as error:
            raise ForgeUnreachable(f"{self.remote} takes no new branch. {error}") from error
        self.push(probe, "", "--no-verify")


def _push(git: Git, remote: str, refspec: str, *options: str) -> GitResult:
    arguments = (*ONLY_THE_COMMIT, *options, "--", remote, refspec)
    return git.attempt("push", *arguments, timeout=LONGEST_CALL)


def _is_refusal(pushed: GitResult) -> bool:
    return any(line.startswith("!") for line in pushed.output.split("\n"))
