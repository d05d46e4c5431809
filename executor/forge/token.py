"""Find the token for a forge."""

import re
import subprocess
from urllib.parse import urlsplit

from executor.configuration import secrets
from executor.forge.address import Address
from executor.forge.errors import ForgeUnavailable

VARIABLE = secrets.FORGE_TOKEN
GH_SECONDS = 10  # it may wait for a locked keyring


def find_token(address: Address) -> str:
    """Return the token. Without one the forge is unavailable, and local work goes on."""
    token = _first_token(address)
    secrets.withhold(token)
    return token


def _first_token(address: Address) -> str:
    on_github = address.kind == "github"
    for name in (VARIABLE, *(secrets.GITHUB_TOKENS if on_github else ())):
        if token := (secrets.variable(name) or "").strip("\ufeff \t\r\n"):
            if not re.fullmatch(r"[!-~]+", token):  # the HTTP library's own error would quote it
                raise ForgeUnavailable(f"{name} has characters that no token has. Set it again.")
            return token
    if on_github and (of_gh := _token_of_gh(urlsplit(address.url).netloc)):
        return of_gh
    other_way = ", or run `gh auth login`" if on_github else ""
    raise ForgeUnavailable(f"There is no token for {address.url}. Set {VARIABLE}{other_way}.")


def _token_of_gh(host: str) -> str | None:
    command = ["gh", "auth", "token", "--hostname", host]
    try:
        said = subprocess.run(
            command, input="", capture_output=True, text=True, timeout=GH_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):  # not installed, or not logged in
        return None
    return said.stdout.strip()
