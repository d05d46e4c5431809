"""Recognise what a build writes into a project whose `.gitignore` does not cover it.

An agent that runs the tests leaves it behind, and it is no part of the agent's change. A name such
as `bin` or `build` proves nothing, since people keep source in such folders too.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class Output(NamedTuple):
    """What one tool writes. Of each list of globs, one must match."""

    places: str  # a regular expression for the path from the project's folder
    beside: str = ""  # in the project's folder
    inside: str = ""  # in the place itself


_GRADLE = "build.gradle* settings.gradle*"
_DOTNET = "*.csproj *.fsproj *.vbproj"
OUTPUTS = (
    Output("__pycache__", "*.py"),
    Output("target", "pom.xml Cargo.toml", "*classes maven-* *.jar CACHEDIR.TAG .rustc_info.json"),
    Output("build", _GRADLE, "classes tmp reports libs intermediates kotlin"),
    Output(r"\.gradle|\.kotlin", _GRADLE),
    Output("build", inside="CMakeCache.txt"),
    Output("(bin|obj)/(Debug|Release|x64|x86)", _DOTNET),
    Output(r"obj/(project\.[^/]+|[^/]+proj\.[^/]+)", _DOTNET),
    Output("TestResults", f"*.sln *.slnx {_DOTNET}"),
    Output("_build", "mix.exs"),
    Output("deps/[^/]+", "mix.exs", ".hex .git"),
    Output("vendor", inside="composer/installed.json"),
    Output("vendor/bundle", inside="ruby"),
    Output(r"\.phpunit(\.result)?\.cache", "composer.json"),
)


def build_output(worktree: Path, untracked: Iterable[str]) -> Iterator[str]:
    """Yield the places, at or above these paths, that a build has written."""
    places = {str(it) for path in map(PurePosixPath, untracked) for it in (path, *path.parents)}
    for output in OUTPUTS:
        pattern = re.compile(rf"(.*/|)(?:{output.places})")
        for found in filter(None, map(pattern.fullmatch, places)):
            place, folder = found[0], found[1]
            if _has(worktree / folder, output.beside) and _has(worktree / place, output.inside):
                yield place


def _has(folder: Path, globs: str) -> bool:
    return not globs or any(any(folder.glob(glob)) for glob in globs.split())
