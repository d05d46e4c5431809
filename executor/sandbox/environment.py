"""Choose the variables that agents and gates get, by allowlist: the user's shell holds secrets."""

import os
from collections.abc import Iterable

from executor.configuration import secrets
from executor.configuration.globs import name_matches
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
    *("VOLTA_HOME", "FNM_DIR", "BUN_INSTALL", "BUN_INSTALL_CACHE_DIR", "DENO_DIR", "DENO_CERT"),
    *("MAVEN_HOME", "M2_HOME", "MAVEN_USER_HOME", "GRADLE_HOME", "GRADLE_USER_HOME", "SDKMAN_DIR"),
    *("JAVA_HOME_*", "JENV_ROOT", "ANDROID_HOME", "ANDROID_*_HOME", "ANDROID_*_ROOT"),
    *("GEM_HOME", "GEM_PATH", "GEM_SPEC_CACHE", "RBENV_ROOT", "RBENV_VERSION", "RUBY_ROOT"),
    # Not `BUNDLE_*`: Bundler keeps a gem server's login under the server's name.
    *("BUNDLE_PATH", "BUNDLE_USER_HOME", "BUNDLE_USER_CACHE", "BUNDLE_USER_CONFIG"),
    *("COMPOSER_HOME", "COMPOSER_CACHE_DIR", "COMPOSER_ALLOW_SUPERUSER", "PHPENV_ROOT"),
    *("PHPRC", "PHP_INI_SCAN_DIR"),
    *("DOTNET_ROOT*", "DOTNET_CLI_HOME", "DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_ROLL_FORWARD"),
    *("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "NUGET_PACKAGES", "NUGET_*_CACHE_PATH"),
    *("MIX_HOME", "MIX_ARCHIVES", "HEX_HOME", "HEX_CACERTS_PATH", "ERL_LIBS"),
    *("CMAKE_*_PATH", "CMAKE_TOOLCHAIN_FILE", "CMAKE_GENERATOR", "VCPKG_ROOT", "CONAN_HOME"),
    *("CXXFLAGS", "CPPFLAGS", "CPATH", "LIBRARY_PATH", "DEVELOPER_DIR"),
    "PIPENV_CACHE_DIR",
)
MIRRORS = ("HEX_MIRROR", "PIPENV_PYPI_MIRROR")  # allowed unless the address holds a login
SECRET_NAMES = ("*TOKEN*", "*SECRET*", "*PASSWORD*", "*KEY*", "*_AUTH", "*CREDENTIAL*")
# The others would aim a sandbox's install at the user's own environment.
REFUSED = (*SECRET_NAMES, "UV_PROJECT*", "PIP_TARGET", "PIP_PREFIX", "PIP_USER")


def inherited(let_through: Iterable[str] = ()) -> dict[str, str]:
    """Return the allowed variables, and those that match a name or pattern in `let_through`."""
    asked = tuple(let_through)
    # These are never passed on, since they allow changing the tracker.
    withheld = (location.VARIABLE, "PGPASSWORD") if location.database_url() else ()
    return {
        name: value
        for name, value in os.environ.items()
        if _is_allowed(name, value, asked) and name not in withheld
        if not secrets.holds_one(value)
    }


def outside_a_sandbox(settings: Settings, let_through: Iterable[str]) -> dict[str, str]:
    """Return an agent's usual variables, for querying its program outside a sandbox."""
    return inherited([*settings.sandbox.pass_env, *let_through]) | settings.sandbox.env


def _is_allowed(name: str, value: str, asked: Iterable[str]) -> bool:
    is_open_mirror = name in MIRRORS and not {"@", "?"} & set(value)
    is_usual = name_matches(name, ALLOWED) and not name_matches(name.upper(), REFUSED)
    return is_usual or is_open_mirror or name_matches(name, asked)
