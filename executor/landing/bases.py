"""Choose the base branch."""

from executor.errors import UsageError
from executor.landing.shared_remote import SharedRemote
from executor.project.repository import Repository
from storage.git import Git
from storage.refs import HEADS, REMOTES


def find_base(project: Repository, hub: SharedRemote | None, *, last: str | None) -> str:
    """Return the base's full ref: the configured branch, or else the repository's default."""
    git, chosen = project.git, project.settings.base
    if hub:
        return _base_on(hub, chosen or _default_base(git, last))
    return _named_base(git, chosen) if chosen else _default_base(git, last)


def _named_base(git: Git, name: str) -> str:
    for ref in (HEADS + name, REMOTES + name, name):
        if ref.startswith((HEADS, REMOTES)) and git.resolve(ref):
            return git("rev-parse", "--symbolic-full-name", ref)  # origin/HEAD stands for a branch
    raise UsageError(f"There is no branch {name!r} to be the base. See `git branch --all`.")


def _base_on(remote: SharedRemote, name: str) -> str:
    """Return the remote's branch of that name, since all machines must see the same base."""
    git = remote.project.git
    if remote.name not in git.lines("remote"):
        raise UsageError(
            f"This clone has no remote named {remote.name!r}. Add it with `git remote add`, or "
            "name another with --remote, or with `remote` in vc.toml."
        )
    branch = name.removeprefix(HEADS).removeprefix(REMOTES).removeprefix(f"{remote.name}/")
    if not remote.known(HEADS + branch):
        remote.fetch(branch, remote.project.settings.into)
    if not remote.known(HEADS + branch):
        raise UsageError(
            f"{remote.name} has no branch {branch!r} to be the base. Push it "
            f"(`git push {remote.name} {branch}`), or name another with --base."
        )
    return git("rev-parse", "--symbolic-full-name", remote.copy_of(HEADS + branch))


def _default_base(git: Git, last: str | None) -> str:
    """Guess the base. The last base beats the current branch, so a switch moves no target."""
    default = git.attempt("symbolic-ref", "--short", f"{REMOTES}origin/HEAD").output
    current = git.attempt("symbolic-ref", "HEAD").output.removeprefix(HEADS)
    usual = (default.removeprefix("origin/"), git.setting("init.defaultBranch"), "main", "master")
    for name in (*usual, last and last.removeprefix(HEADS), current):
        if name and git.resolve(HEADS + name):
            return HEADS + name
    raise UsageError("No branch is checked out to serve as the base. Name one with --base.")
