"""Keep the forge's token in this process, and away from the commands that it starts."""

import os

FORGE_TOKEN = "VC_FORGE_TOKEN"
GITHUB_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")  # they serve if ours is not set
SHORTEST = 8  # a shorter text is no token, and would be found in many an innocent value

_concealed: dict[str, str] = {}
_withheld: set[str] = set()


def conceal() -> None:
    """Take our own variable out of the environment, so that no child inherits it."""
    if FORGE_TOKEN in os.environ:
        token = _concealed[FORGE_TOKEN] = _erase(FORGE_TOKEN)
        withhold(token)


def variable(name: str) -> str | None:
    """Return an environment variable, even if it was concealed."""
    return os.environ.get(name, _concealed.get(name))


def withhold(secret: str) -> None:
    """From now on, keep the secret out of events, and any variable with it out of sandboxes.

    Such a variable stays set for our own git, whose credential helper may need `GH_TOKEN`.
    """
    if len(secret := secret.strip()) >= SHORTEST and secret not in _withheld:
        _withheld.add(secret)
        for name in [name for name, value in os.environ.items() if secret in value]:
            os.environ[name] = _erase(name)


def withhold_forge_token() -> None:
    """Withhold the token that a forge will be called with, before any sandbox is made."""
    withhold(next(filter(None, map(variable, (FORGE_TOKEN, *GITHUB_TOKENS))), ""))


def holds_one(text: str) -> bool:
    return redact(text) != text


def redact(text: str) -> str:
    for secret in tuple(_withheld):
        text = text.replace(secret, "[secret]")
    return text


def _erase(name: str) -> str:
    """Unset a variable and return its value.

    Unsetting alone would leave it in the block that this process started with, which `ps e` and
    /proc show to the user's other processes. So that is overwritten first.
    """
    import ctypes  # too slow for a `vc` that has no token

    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    if address := getenv(os.fsencode(name)):
        ctypes.memset(address, 0, len(ctypes.string_at(address)))
    return os.environ.pop(name)
