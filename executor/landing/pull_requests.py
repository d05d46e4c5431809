"""Find the remote base that pull requests go to, and open them through `gh`."""

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from executor.errors import UsageError
from executor.landing.gh_address import address_for_gh
from executor.landing.pull_branches import LONGEST_CALL, PullBranches
from executor.landing.pull_branches import ForgeUnreachable as ForgeUnreachable
from executor.landing.pull_branches import Refused as Refused
from executor.landing.pull_branches import branch_of as branch_of
from executor.landing.pull_text import LONGEST_ITEM as LONGEST_ITEM
from executor.landing.pull_text import LONGEST_TITLE, describe
from executor.landing.pull_text import MOST_ITEMS as MOST_ITEMS
from executor.landing.target import Target, find_target
from executor.project import Project
from storage.ledger.runs import Run
from storage.refs import HEADS, PULL_BASES, REMOTES

NOT_LOGGED_IN = 4
UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
FORCING_A_TERMINAL = ("GH_FORCE_TTY", "CLICOLOR_FORCE")


class PullRequest(BaseModel):
    url: str
    state: Literal["OPEN", "CLOSED", "MERGED"]
    from_a_fork: bool = Field(alias="isCrossRepository")
    merge_commit: str | None = Field(None, validation_alias=AliasPath("mergeCommit", "oid"))


@dataclass(frozen=True)
class Forge(PullBranches):
    """GitHub as `gh` reaches it, for a project with no `[forge]`."""

    def find(self, branch: str) -> PullRequest | None:
        fields = "--json=url,state,isCrossRepository,mergeCommit"
        listed = self._gh("list", f"--head={branch}", "--state=all", fields)
        found = TypeAdapter(list[PullRequest]).validate_json(listed)
        return next((each for each in found if not each.from_a_fork), None)

    def open(self, branch: str, commit: str, link: str = "", run: Run | None = None) -> str:
        """Push the commit as the branch, open a pull request from it, and return its address."""
        self.create(branch, commit)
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
        self.push(branch, commit, f"--force-with-lease={HEADS}{branch}:{replacing}")
        self._describe(commit, link, run, "edit", url)

    def _describe(self, commit: str, link: str, run: Run | None, *command: str) -> str:
        title, body = describe(self.project.git, commit, link, run)
        text = "\n\n".join(filter(None, (link, body)))
        options = (f"--title={title[:LONGEST_TITLE]}", "--body-file=-")
        return self._gh(*command, *options, stdin=text).strip()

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


def find_remote_target(project: Project) -> tuple[Target, Forge]:
    """Return the target and the forge for `--land pr` through `gh`."""
    if not shutil.which("gh"):
        raise UsageError("--land pr needs `gh`, which is not on PATH. Install the GitHub CLI.")
    target, branches = find_pull_target(project)
    forge = Forge(project, branches.base)
    forge.find(forge.base.branch)  # a missing login shows now, before an agent is paid
    return target, forge


def find_pull_target(project: Project) -> tuple[Target, PullBranches]:
    """Return the target for `--land pr`, and where its branches go. This asks no server.

    The target mirrors the remote base, so no local commit gets into a pull request. Nothing lands
    on it, so every machine has its own, whatever `remote` says.
    """
    project = replace(project, settings=project.settings.model_copy(update={"remote": None}))
    local = find_target(project)
    base = _remote_counterpart(local)
    mirror = {"base": base, "into": PULL_BASES.removeprefix(HEADS) + base.removeprefix(REMOTES)}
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
    return target, PullBranches(project, target.remote)


def _remote_counterpart(target: Target) -> str:
    if target.remote:
        return target.base_ref
    upstream = target.base_upstream()
    return upstream if upstream.startswith(REMOTES) else f"{REMOTES}origin/{target.base_name}"
