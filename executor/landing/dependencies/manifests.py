"""The manifests of each ecosystem, and the names of the dependencies in one."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from configparser import Error as IniError
from typing import NamedTuple

from executor.landing.dependencies import python
from executor.landing.dependencies.documents import found_at, tables_at

# Python's own parser answers deep nesting with a MemoryError.
UNPARSABLE = (ValueError, SyntaxError, RecursionError, MemoryError, IniError)


class Manifest(NamedTuple):
    ecosystem: str
    path: str  # a pattern for the end of it
    read: Callable[[str], Iterable[str]]  # may raise one of `UNPARSABLE`


def _npm(text: str) -> Iterator[str]:
    sections = "dependencies devDependencies peerDependencies optionalDependencies"
    for name, version in tables_at(json.loads(text), sections):
        alias = re.match(r"npm:(@?[^@]+)", str(version))
        yield alias[1] if alias else name


def _cargo(text: str) -> Iterator[str]:
    places = " ".join(
        f"{owner}{use}dependencies"
        for owner in ("", "target.*.", "workspace.")
        for use in ("", "dev-", "build-")
    )
    for name, details in tables_at(tomllib.loads(text), places):
        if not any(found_at(details, "workspace")):  # the workspace's manifest declares it
            yield str(next(found_at(details, "package"), name))


def _go(text: str) -> Iterator[str]:
    """Yield the direct requirements. The tool keeps the indirect ones, as it does a lock file."""
    for block, single in re.findall(r"^require\s*(?:\(([^)]*)|(.*))", text, re.MULTILINE):
        for line in (block or single).split("\n"):
            if "// indirect" not in line and (words := line.partition("//")[0].split()):
                yield re.sub(r"[/.]v\d+$", "", words[0].strip('"'))


def _composer(text: str) -> Iterator[str]:
    return (name for name, _ in tables_at(json.loads(text), "require require-dev") if "/" in name)


def _maven(text: str) -> Iterator[str]:
    for part in re.sub(r"(?s)<!--.*?(-->|\Z)", "", text).split("<dependency>")[1:]:
        names = (re.search(rf"<{it}>([^<]*)", part) for it in ("groupId", "artifactId"))
        yield ":".join(it[1].strip() for it in names if it)


def _pub(text: str) -> Iterator[str]:
    for section in re.findall(
        r"^(?:dev_)?dependencies:.*((?:\n(?:[ #].*)?$)*+)", text, re.MULTILINE
    ):
        yield from re.findall(r"^  (\w+):", section, re.MULTILINE)


def _lines(pattern: str) -> Callable[[str], list[str]]:
    return re.compile(rf"^[ \t]*+{pattern}", re.MULTILINE).findall


_COORDINATES = r"""["']([\w.-]+:[A-Za-z][\w.-]*)[:"']"""
_GRADLE_USE = r"(?i:\w{0,40}(?:implementation|api|compile|only|processor)|classpath|kapt|ksp)"
MANIFESTS = (
    Manifest("python", r"pyproject\.toml", python.pyproject),
    Manifest("python", r"Pipfile", python.pipfile),
    Manifest("python", r"setup\.cfg", python.setup_cfg),
    Manifest("python", r"setup\.py", python.setup_py),
    Manifest("python", r"([\w.-]*[-_.])?requirements[\w.-]*(/[\w.-]+)?\.(txt|in)", python.listed),
    Manifest("npm", r"package\.json", _npm),
    Manifest("go", r"go\.mod", _go),
    Manifest("cargo", r"Cargo\.toml", _cargo),
    Manifest("ruby", r"Gemfile|gems\.rb", _lines(r"""gem[ (]+["']([\w.-]+)""")),
    Manifest("ruby", r"[^/]+\.gemspec", _lines(r"""\w+\.add_\w*dependency[ (]+["']([\w.-]+)""")),
    Manifest("php", r"composer\.json", _composer),
    Manifest("maven", r"pom\.xml", _maven),
    Manifest("maven", r"build\.gradle(\.kts)?", _lines(rf"{_GRADLE_USE}[ (]+{_COORDINATES}")),
    Manifest("maven", r"libs\.versions\.toml", _lines(rf"[\w.-]+ *=[^\"'\n]*{_COORDINATES}")),
    Manifest("nuget", r"[^/]+\.(cs|fs|vb)proj", _lines(r'<PackageReference Include="([\w.-]+)')),
    Manifest("hex", r"mix\.exs", _lines(r'\[?\{:(\w+), *(?:"[~<>=\d]|git(?:hub)?:)')),
    Manifest("swift", r"Package\.swift", _lines(r'\.package\(url: *"[^"\n]*/([\w-]+)')),
    Manifest("pub", r"pubspec\.yaml", _pub),
)


def manifest_at(path: str) -> Manifest | None:
    return next((it for it in MANIFESTS if re.search(rf"(^|/)({it.path})$", path)), None)
