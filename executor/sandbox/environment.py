"""The variables that agents and gates get. The user's shell holds secrets, so we allow by name."""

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
    """`let_through` holds names or patterns that the user, or an agent's login, asks for."""
    asked = tuple(let_through)
    return {
        name: value
        for name, value in os.environ.items()
        if _is_allowed(name, asked) and name not in _ways_to_the_database()
    }


def outside_a_sandbox(settings: Settings, let_through: Iterable[str]) -> dict[str, str]:
    """For asking an agent's program about itself, as it would be at work."""
    return inherited([*settings.sandbox.pass_env, *let_through]) | settings.sandbox.env


def _is_allowed(name: str, asked: Iterable[str]) -> bool:
    return _matches(name, asked) or (
        _matches(name, ALLOWED) and not _matches(name.upper(), REFUSED)
    )


def _ways_to_the_database() -> tuple[str, ...]:
    """Not even when asked for: whoever has these can change the tracker."""
    return (location.VARIABLE, "PGPASSWORD") if location.database_url() else ()


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
