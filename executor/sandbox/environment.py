"""Choose the variables that agents and gates get, by allowlist: the user's shell holds secrets."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from executor.configuration.settings import Settings
from storage import location

ALLOWED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LANGUAGE", "LC_*"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
    *("GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"),
    *("CC", "CXX", "CFLAGS", "LDFLAGS", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "SDKROOT"),
    *("PYENV_*", "PIP_*", "UV_*", "POETRY_*", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"),
    *("NVM_*", "COREPACK_*", "PNPM_HOME", "NPM_CONFIG_*", "npm_config_*", "ASDF_*", "MISE_*"),
    *("CARGO_HOME", "RUSTUP_*", "RUSTFLAGS", "JAVA_HOME"),
    *("GOROOT", "GOPATH", "GOPROXY", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPRIVATE"),
)
# The second group would aim a sandbox's install at the user's own environment.
REFUSED = (
    *("*TOKEN*", "*SECRET*", "*PASSWORD*", "*KEY*", "*_AUTH", "*CREDENTIAL*"),
    *("UV_PROJECT*", "PIP_TARGET", "PIP_PREFIX", "PIP_USER"),
)


def inherited(let_through: Iterable[str] = ()) -> dict[str, str]:
    """Return the allowed variables, and those that match a name or pattern in `let_through`."""
    asked = tuple(let_through)
    # These are never passed on, since they allow changing the tracker.
    withheld = (location.VARIABLE, "PGPASSWORD") if location.database_url() else ()
    return {
        name: value
        for name, value in os.environ.items()
        if _is_allowed(name, asked) and name not in withheld
    }


def outside_a_sandbox(settings: Settings, let_through: Iterable[str]) -> dict[str, str]:
    """Return an agent's usual variables, for querying its program outside a sandbox."""
    return inherited([*settings.sandbox.pass_env, *let_through]) | settings.sandbox.env


def _is_allowed(name: str, asked: Iterable[str]) -> bool:
    is_usual = _matches(name, ALLOWED) and not _matches(name.upper(), REFUSED)
    return is_usual or _matches(name, asked)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
