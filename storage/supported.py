"""The oldest supported version of each program that vc needs, and how to upgrade it."""

import re

OLDEST = {
    "Python": ("3.11", "Install vc again with a newer Python."),
    # the first that merges without a checkout
    "git": ("2.38", "Install a newer git, and put it first on PATH."),
    # RETURNING
    "SQLite": (
        "3.35",
        "SQLite comes with Python: install vc again with a Python that brings a newer one, "
        "with FTS5 and JSON, such as that of `uv python install`.",
    ),
    # generated columns, and tcp_user_timeout
    "PostgreSQL": ("12", "Upgrade the server."),
    # `pr list --head`
    "gh": ("2.4", "Install a newer one from https://cli.github.com."),
    # the first in which a resumed session reliably gives its report
    "claude": ("2.1.187", "Run `claude update`."),
    # the first to promise a schema for a resumed session
    "codex": ("0.132", "Run `npm install -g @openai/codex@latest`."),
    # the first that counts tokens
    "gemini": ("0.36", "Run `npm install -g @google/gemini-cli@latest`."),
    "opencode": ("1.19", "Run `opencode upgrade`."),
}


def version_in(text: str) -> str | None:
    """Return the version number in text such as `git version 2.39.5 (Apple Git-154)`."""
    found = re.search(r"\d+(\.\d+)+", text)
    return found[0] if found else None


def too_old(name: str, version: str) -> str | None:
    """Return an error message if this version is not supported."""
    oldest, _ = OLDEST[name]
    if _numbers(version) >= _numbers(oldest):
        return None
    return f"{name} {version} is too old: vc needs {oldest} or newer."


def how_to_upgrade(name: str) -> str:
    return OLDEST[name][1]


def require(name: str, said: str, error: type[Exception]) -> None:
    if (version := version_in(said)) and (problem := too_old(name, version)):
        raise error(f"{problem} {how_to_upgrade(name)}")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
