"""Open and find pull requests against a remote base, through `gh`."""

import os
import shutil
import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from executor.errors import ExecutorError, UsageError
from executor.landing.body import wrapped
from executor.landing.gh_address import address_for_gh
from executor.landing.remote import RemoteBranch
from executor.landing.target import Target, find_target, message_of
from executor.project import Project
from storage.ledger.runs import Run
from storage.refs import HEADS, REMOTES
from storage.terminal import bulleted

LONGEST_CALL = 120
LONGEST_TITLE = 256
MOST_ITEMS, LONGEST_ITEM = 20, 1000  # a forge refuses a body of over 65,536 characters
NOT_LOGGED_IN = 4
UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
FORCING_A_TERMINAL = ("GH_FORCE_TTY", "CLICOLOR_FORCE")


class ForgeUnreachable(ExecutorError):
    """A push or a call of `gh` failed. A retry may succeed."""


class Refused(ExecutorError):
    """The remote refused this commit."""


class PullRequest(BaseModel):
    url: str
    state: Literal["OPEN", "CLOSED", "MERGED"]
    from_a_fork: bool = Field(alias="isCrossRepository")
    merge_commit: str | None = Field(None, validation_alias=AliasPath("mergeCommit", "oid"))


@dataclass(frozen=True)
class Forge:
    project: Project
    base: RemoteBranch

    def find(self, branch: str) -> PullRequest | None:
        fields = "--json=url,state,isCrossRepository,mergeCommit"
        listed = self._gh("list", f"--head={branch}", "--state=all", fields)
        found = TypeAdapter(list[PullRequest]).validate_json(listed)
        return next((each for each in found if not each.from_a_fork), None)

    def open(self, branch: str, commit: str, link: str = "", run: Run | None = None) -> str:
        """Push the commit as the branch, open a pull request from it, and return its address."""
        try:
            self._push(branch, commit)
        except Refused:
            self._require_pushes_to_work(branch, commit)
            raise
        branches = (f"--head={branch}", f"--base={self.base.branch}")
        return self._describe(commit, link, run, "create", *branches)

    def update(
        self,
        url: str,
        branch: str,
        commit: str,
        replacing: str,
        link: str = "",
        run: Run | None = None,
    ) -> None:
        """Put the commit and its message in an open pull request, unless somebody has pushed."""
        self._push(branch, commit, f"--force-with-lease={HEADS}{branch}:{replacing}")
        self._describe(commit, link, run, "edit", url)

    def _describe(self, commit: str, link: str, run: Run | None, *command: str) -> str:
        """Run `gh` with the commit's message as the title and body, after the run's evidence.

        As a code block, an agent's words mention nobody and close nothing. Only the commit's
        `link` to its issue stands outside, where the forge acts on it.
        """
        title, _, body = message_of(self.project.git, commit).partition("\n")
        paragraphs = body.strip("\n").split("\n\n")
        quoted = _as_code("\n\n".join(it for it in paragraphs if it != link))
        evidence = [*_evidence(run)] if run else []
        heading = "**The change**" if evidence and quoted else ""  # or the blocks would merge
        text = "\n\n".join(filter(None, (link, *evidence, heading, quoted)))
        options = (f"--title={title[:LONGEST_TITLE]}", "--body-file=-")
        return self._gh(*command, *options, stdin=text).strip()

    def _require_pushes_to_work(self, branch: str, commit: str) -> None:
        """Raise if the remote refuses even the commit's parent: then the work is not the cause."""
        probe = f"{branch}-probe"
        try:
            self._push(probe, f"{commit}^", "--no-verify")
        except Refused as error:
            raise ForgeUnreachable(f"{self.base.remote} takes no new branch. {error}") from error
        self._push(probe, "", "--no-verify")

    def _push(self, branch: str, commit: str, *options: str) -> None:
        only = ("--no-follow-tags", "--recurse-submodules=no")
        where = ("--", self.base.remote, f"{commit}:{HEADS}{branch}")
        pushed = self.project.git.attempt(
            "push", "--porcelain", *only, *options, *where, timeout=LONGEST_CALL
        )
        if any(line.startswith("!") for line in pushed.output.split("\n")):
            raise Refused(f"{self.base.remote} refused the branch {branch}.\n{pushed.error}")
        if pushed.status != 0:
            raise ForgeUnreachable(f"Could not push to {self.base.remote}: {pushed.error}")

    def _gh(self, command: str, *arguments: str, stdin: str = "") -> str:
        # Left to choose, gh would prefer a remote named `upstream` to the base's own.
        address = address_for_gh(self.project.git, self.base.remote)
        env = {name: value for name, value in os.environ.items() if name not in FORCING_A_TERMINAL}
        try:
            done = subprocess.run(
                ["gh", "pr", command, f"--repo={address}", *arguments],
                cwd=self.project.root,
                env=env | UNATTENDED,
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=LONGEST_CALL,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ForgeUnreachable(f"gh gave no answer in {LONGEST_CALL} seconds.") from None
        if done.returncode == NOT_LOGGED_IN:
            raise ForgeUnreachable("gh is not logged in. Run `gh auth login`.")
        if done.returncode != 0:
            hint = f"Check `gh auth status`, and that {self.base.remote} is a repository on GitHub."
            complaint = os.fsdecode(done.stderr)
            raise ForgeUnreachable(f"`gh pr {command}` failed. {hint}\n{complaint}".strip())
        return os.fsdecode(done.stdout)


def _evidence(run: Run) -> Iterator[str]:
    """Yield the paragraphs of Markdown that give a run's doubts, and what its checks showed."""
    for heading, lines in (("Doubts", map(str, run.doubts)), ("Shown", run.shown.values())):
        if items := [textwrap.shorten(it, LONGEST_ITEM) for it in lines]:
            yield f"**{heading}**"
            yield _as_code(wrapped(bulleted(items, MOST_ITEMS)))


def _as_code(text: str) -> str:
    return textwrap.indent(text, " " * 4)


def branch_of(run_id: str) -> str:
    return f"vc/{run_id}"


def find_remote_target(project: Project) -> tuple[Target, Forge]:
    """Return the target and the forge for `--land pr`.

    The target mirrors the remote base, so no local commit gets into a pull request.
    """
    if not shutil.which("gh"):
        raise UsageError("--land pr needs `gh`, which is not on PATH. Install the GitHub CLI.")
    local = find_target(project)
    base = _remote_counterpart(local)
    mirror = {"base": base, "into": f"vc/pr/{base.removeprefix(REMOTES)}"}
    settings = project.settings.model_copy(update=mirror)
    target = project.git.resolve(base) and find_target(replace(project, settings=settings))
    if not (target and target.remote):
        raise UsageError(
            f"--land pr needs a remote that has {local.base_name}. Add one and push to it "
            f"(`git push -u origin {local.base_name}`), or name one with --base REMOTE/BRANCH."
        )
    if project.git.resolve_each(f"{HEADS}vc", f"{REMOTES}{target.remote.remote}/vc") != [None] * 2:
        raise UsageError(
            "--land pr makes branches under vc/, which git cannot have beside a branch named vc. "
            f"Rename that branch, here and on {target.remote.remote}."
        )
    forge = Forge(project, target.remote)
    forge.find(target.remote.branch)  # a missing login shows now, before an agent is paid
    return target, forge


def _remote_counterpart(target: Target) -> str:
    if target.remote:
        return target.base_ref
    upstream = target.base_upstream()
    return upstream if upstream.startswith(REMOTES) else f"{REMOTES}origin/{target.base_name}"
