"""Name the places of the user's toolchains, and of vc itself.

All of it comes from the user's environment and settings. A sandbox's own PATH would not do, since
it names folders that the sandbox can replace with links.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import executor
from executor.configuration.globs import name_matches
from executor.project.repository import Repository
from executor.sandbox import environment
from executor.sandbox.python.interpreters import interpreters
from executor.sandbox.strict.installations import installations, mixed

OUR_CODE = ("executor", "storage", "migrations", "vc_compat.py", "vc_launcher.py")
# In the home. Not `.cargo`, `.m2`, `.gradle` or `.gem`, which hold logins.
MANAGERS = (
    *(".pyenv", ".nvm", ".rustup", ".asdf", ".volta", ".fnm", ".rbenv", ".rubies", ".jenv"),
    *(".sdkman", ".phpenv", ".rvm"),
    *(".local/share/fnm", ".local/share/mise", ".local/share/uv/python"),
    *(".tool-versions", ".python-version", ".nvmrc", ".ruby-version"),
)
PATH_VARIABLES = (
    *("PYENV_ROOT", "NVM_DIR", "RUSTUP_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("VOLTA_HOME", "FNM_DIR", "RBENV_ROOT", "JENV_ROOT", "SDKMAN_DIR", "PHPENV_ROOT", "RUBY_ROOT"),
    *("UV_PYTHON_INSTALL_DIR", "GOROOT", "JAVA_HOME*", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME"),
    *("ANDROID_HOME", "ANDROID_NDK_*", "ANDROID_SDK_ROOT", "DOTNET_ROOT*", "VCPKG_ROOT", "SDKROOT"),
    *("GEM_PATH", "ERL_LIBS", "CMAKE_*_PATH", "CMAKE_TOOLCHAIN_FILE", "CC", "CXX", "CPATH"),
    *("LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH", "*_FIND_LINKS", "PIP_CONSTRAINT"),
    *("SSL_CERT_*", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "PIP_CERT"),
)


def toolchains(project: Repository) -> frozenset[Path]:
    """Return the files and folders to show, beyond the system's."""
    variables = environment.outside_a_sandbox(project.settings, ())
    pythons = interpreters(project)
    folders = [*_paths(variables, ["PATH"]), *(it.programs for it in pythons)]
    named = [*_paths(variables, PATH_VARIABLES), *(site for it in pythons for site in it.sites)]
    whole = (*named, *_our_own(), *(Path.home() / name for name in MANAGERS))
    return installations((*folders, Path(sys.executable).parent), whole, mixed(project))


def _paths(variables: Mapping[str, str], names: Iterable[str]) -> list[Path]:
    values = (value for name, value in variables.items() if name_matches(name, names))
    return [Path(it) for value in values for it in value.split(os.pathsep) if os.path.isabs(it)]


def _our_own() -> Iterator[Path]:
    """Yield what `bd` and our other programs import."""
    yield from (Path(executor.__file__).parents[1] / name for name in OUR_CODE)
    yield from (Path(folder) for folder in sys.path if folder.endswith("-packages"))
