"""Which branch is the base."""

from executor.errors import UsageError
from executor.landing.shared_remote import SharedRemote
from executor.project import Project
from storage.git import Git
from storage.refs import HEADS, REMOTES


def find_base(project: Project, hub: SharedRemote | None, *, last: str | None) -> str:
    git, chosen = project.git, project.settings.base
    if hub:
        return _base_on(hub, chosen or _default_base(git, last))
    return _named_base(git, chosen) if chosen else _default_base(git, last)


def _named_base(git: Git, name: str) -> str:
    for ref in (HEADS + name, REMOTES + name, name):
        if ref.startswith((HEADS, REMOTES)) and git.resolve(ref):
            return git("rev-parse", "--symbolic-full-name", ref)  # origin/HEAD stands for a branch
    raise UsageError(f"There is no branch {name!r} to be the base. See `git branch --all`.")


def _base_on(hub: SharedRemote, name: str) -> str:
    """The base that all machines can see: the remote's branch of that name."""
    git = hub.project.git
    if hub.name not in git.lines("remote"):
        raise UsageError(
            f"This clone has no remote named {hub.name!r}. Add it with `git remote add`, or name "
            "another with --remote, or with `remote` in vc.toml."
        )
    branch = name.removeprefix(HEADS).removeprefix(REMOTES).removeprefix(f"{hub.name}/")
    if not hub.known(HEADS + branch):
        hub.fetch(branch, hub.project.settings.into)
    if not hub.known(HEADS + branch):
        raise UsageError(
            f"{hub.name} has no branch {branch!r} to be the base. Push it "
            f"(`git push {hub.name} {branch}`), or name another with --base."
        )
    return git("rev-parse", "--symbolic-full-name", hub.copy_of(HEADS + branch))


def _default_base(git: Git, last: str | None) -> str:
    """The last base comes before the current branch, so that a switch does not move the target."""
    default = git.attempt("symbolic-ref", "--short", f"{REMOTES}origin/HEAD").output
    current = git.attempt("symbolic-ref", "HEAD").output.removeprefix(HEADS)
    usual = (git.setting("init.defaultBranch"), "main", "master")
    for name in (
        default.removeprefix("origin/"),
        *usual,
        last and last.removeprefix(HEADS),
        current,
    ):
        if name and git.resolve(HEADS + name):
            return HEADS + name
    raise UsageError("No branch is checked out to serve as the base. Name one with --base.")
