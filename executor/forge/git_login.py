"""Lend the forge's token to one git command, for a clone that has no login of its own."""

import base64
import os

from executor.forge.address import find_address
from executor.forge.errors import ForgeUnavailable
from executor.forge.token import find_token
from executor.project.repository import Repository
from storage.git import Git


def with_token(repository: Repository, remote: str, *, push: bool = False) -> Git | None:
    """Return a git that sends the token, or None unless the remote is on the forge's web address.

    It goes in a header, since git would offer a password to the user's helpers for keeping. No
    hook runs, as it would see the token.
    """
    if not repository.settings.forge:
        return None
    git, address = repository.git, find_address(repository)
    url = git.attempt("remote", "get-url", *(["--push"] if push else []), "--", remote).output
    if not url.startswith(f"{address.url}/"):
        return None
    try:
        login = base64.b64encode(f"x-access-token:{find_token(address)}".encode()).decode()
    except ForgeUnavailable:  # the caller reports why git itself failed
        return None
    settings = [
        (f"http.{url}.extraHeader", ""),  # drops any that a CI job's checkout has left
        (f"http.{url}.extraHeader", f"Authorization: Basic {login}"),
        (f"http.{url}.followRedirects", "false"),
        ("core.hooksPath", os.devnull),
    ]
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
    for index, (key, value) in enumerate(settings, inherited):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return git.with_env(**variables)
