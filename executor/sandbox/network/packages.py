"""Find the hosts that the project's toolchains get packages from.

Only the user's own variables, home and checkout count. A sandbox's files never do, or an agent
could name any host a registry.
"""

import fnmatch
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from executor.configuration.globs import name_matches
from storage.git import Git

# The files that show a toolchain to be in use, and its public hosts.
PUBLIC = {
    "pyproject.toml setup.py setup.cfg requirements*.txt Pipfile tox.ini .pre-commit-config.yaml": (
        "pypi.org files.pythonhosted.org"
    ),
    "package.json deno.json*": "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com",
    "deno.json* jsr.json": "jsr.io npm.jsr.io deno.land",
    "Cargo.toml": "index.crates.io static.crates.io static.rust-lang.org",
    "go.mod": "proxy.golang.org sum.golang.org",
    "Gemfile *.gemspec": "rubygems.org index.rubygems.org",
    "pom.xml *.gradle *.gradle.kts build.sbt": "repo.maven.apache.org repo1.maven.org",
    "*.gradle *.gradle.kts": "plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org",
    "composer.json": "repo.packagist.org packagist.org",
    "*.csproj *.fsproj": "api.nuget.org",
    "mix.exs": "repo.hex.pm builds.hex.pm",
}
VARIABLES = (
    *("PIP_*INDEX_URL", "PIP_FIND_LINKS", "UV_*INDEX*", "UV_FIND_LINKS", "*_MIRROR", "GOPROXY"),
    *("NPM_CONFIG_*REGISTRY", "COREPACK_NPM_REGISTRY", "YARN_*REGISTRY*", "RUSTUP_DIST_SERVER"),
    "CARGO_REGISTRIES_*_INDEX",
)
FILE_VARIABLES = ("PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NPM_CONFIG_*CONFIG")
# The folders of settings, by the variable that moves each, and the files in them.
USERS_FILES = {
    ("HOME", ""): ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .m2/settings.xml .gemrc "
    ".bundle/config .nuget/NuGet/NuGet.Config",
    ("XDG_CONFIG_HOME", ".config"): "pip/pip.conf uv/uv.toml go/env pnpm/rc",
    ("CARGO_HOME", ".cargo"): "config.toml config",
}
SYSTEM_FILES = "/etc/pip.conf /etc/xdg/pip/pip.conf /etc/uv/uv.toml /etc/npmrc /usr/etc/npmrc"
PROJECT_FILES = (
    ".npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml pyproject.toml Pipfile requirements.txt "
    ".cargo/config.toml Gemfile pom.xml nuget.config NuGet.Config"
)
# Other parts of these files name a project's home page, and the like.
PARTS = {
    "pyproject.toml": r"(?ms)^\[+tool\.(?:uv|poetry\.source|pdm\.source).*?(?=^\[|\Z)",
    "pom.xml": r"(?s)<(?:r|pluginR)epositories>.*?epositories>",
}
URL = r"""https?://[^\s"'<>,|]+"""
KEYS = r"registry|registryServer|index|url|links|sources?|mirror\w*|goproxy|value|-i"
SETTING = re.compile(rf"(?i)(?:{KEYS})((?:\W{{1,40}}(?:sparse\+)?{URL})+)")
COMMENT = re.compile(r"(?m)^\s*[#;].*|<!--(?s:.*?)-->")


def package_urls(root: Path, folder: str, variables: Mapping[str, str]) -> list[str]:
    named = {name.upper(): value for name, value in variables.items()}
    files = [Path(it) for it in SYSTEM_FILES.split()]
    files += (Path(value) for name, value in named.items() if name_matches(name, FILE_VARIABLES))
    for (variable, usual), names in USERS_FILES.items():
        files += (Path(variables.get(variable) or Path.home() / usual, it) for it in names.split())
    files += (place / it for place in {root, root / folder} for it in PROJECT_FILES.split())
    values = [value for name, value in named.items() if name_matches(name, VARIABLES)]
    values += (value for file in files for value in SETTING.findall(text_of(file)))
    return [*_public(root), *re.findall(URL, " ".join(values))]


def text_of(file: Path) -> str:
    """Return the settings in a file, without comments. One that its tool cannot read has none."""
    try:
        text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except PermissionError:
        return ""
    text = COMMENT.sub("", text)
    return "\n".join(re.findall(PARTS[file.name], text)) if file.name in PARTS else text


@cache
def _public(root: Path) -> list[str]:
    """Return the public hosts of the toolchains that the user's commit has files of."""
    found = Git(root).attempt("ls-tree", "-rz", "--name-only", "HEAD").output
    names = {path.rpartition("/")[2] for path in found.split("\0")}
    used = [it for it in PUBLIC if any(fnmatch.filter(names, marker) for marker in it.split())]
    return [f"https://{host}" for markers in used for host in PUBLIC[markers].split()]
