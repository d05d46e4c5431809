"""Make the client for a project's forge."""

from functools import partial

from executor.forge.address import find_address
from executor.forge.protocol import ForgeClient
from executor.forge.token import find_token
from executor.project.repository import Repository


def connect(repository: Repository) -> ForgeClient:
    """Return a client, which looks for the token only at its first call.

    Keep it: what it remembers of earlier answers makes an unchanged one free on GitHub.
    """
    from executor.forge.gitea import Gitea  # httpx is slow to import, and few projects need it
    from executor.forge.github import GitHub

    address = find_address(repository)
    host = GitHub if address.kind == "github" else Gitea
    return host(address, partial(find_token, address))
