"""Find which repository on which forge a project belongs to."""

import re
from typing import NamedTuple

from executor.configuration.settings import ForgeKind, ForgeSettings
from executor.errors import UsageError
from executor.forge.remote_url import plain_url
from executor.project.repository import Repository
from storage.git import Git
from storage.refs import REMOTES

_KINDS: dict[str, ForgeKind] = {
    r"github\.com|[\w-]+\.ghe\.com": "github",
    r"gitea\.com": "gitea",
    r"codeberg\.org": "forgejo",
}
_REMOTE = re.compile(
    r"(?:(?P<web>https?://.+)/|git@(?P<host>[^:]+):)(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?/*"
)


class Address(NamedTuple):
    kind: ForgeKind
    url: str  # of the web pages, with no slash at the end
    repo: str  # OWNER/NAME

    def __str__(self) -> str:
        return f"{self.url}/{self.repo}"


class Place(NamedTuple):
    """As much of an address as a remote gives."""

    url: str
    repo: str


def find_address(repository: Repository) -> Address:
    """Return what `[forge]` says, completed from the remote. This asks no server."""
    given = repository.settings.forge or ForgeSettings()
    url, repo = given.url, given.repo
    if not (url and repo):
        if not (place := place_of(repository.git, main_remote(repository))):
            raise UsageError(
                "No remote of this clone is on a forge. Give `url` and `repo` under [forge] in "
                "vc.toml."
            )
        url, repo = url or place.url, repo or place.repo
    if not (kind := given.kind or kind_at(url)):
        raise UsageError(
            f'Say what runs at {url}: put kind = "github", "gitea" or "forgejo" under [forge] in '
            "vc.toml."
        )
    return Address(kind, url, repo)


def main_remote(repository: Repository) -> str:
    """Return the name of the remote that the work is meant for, which in a fork is not `origin`."""
    git, settings = repository.git, repository.settings
    remotes = git.lines("remote")
    wanted = (
        (settings.base or "").removeprefix(REMOTES).partition("/")[0],
        settings.remote,
        git.setting(f"branch.{settings.base or git('branch', '--show-current')}.remote"),
        "origin",
        *remotes,
    )
    return next((name for name in wanted if name and name in remotes), "origin")


def place_of(git: Git, remote: str) -> Place | None:
    """Return where a remote is on the web, or None if it is a folder or does not exist."""
    if remote not in git.lines("remote") or not (it := _REMOTE.fullmatch(plain_url(git, remote))):
        return None
    return Place(it["web"] or f"https://{it['host']}", it["repo"])


def kind_at(url: str) -> ForgeKind | None:
    """Return what runs at a well-known address."""
    known = (kind for host, kind in _KINDS.items() if re.fullmatch(f"(?i)https://({host})", url))
    return next(known, None)
