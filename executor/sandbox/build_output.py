"""Recognise what a build writes into a project whose `.gitignore` does not cover it.

An agent that runs the tests leaves it behind, and it is no part of the agent's change.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

# A folder or file, and the globs from its parent of which one shows that a tool made it.
OUTPUT = {
    "__pycache__": "*.py",
    "target": "pom.xml Cargo.toml",
    "build": "build.gradle* settings.gradle* build/CMakeCache.txt",
    ".gradle": "build.gradle* settings.gradle*",
    ".kotlin": "build.gradle* settings.gradle*",
    "bin": "*.csproj *.fsproj *.vbproj",
    "obj": "*.csproj *.fsproj *.vbproj",
    "TestResults": "*.sln *.slnx *.csproj *.fsproj *.vbproj",
    "_build": "mix.exs",
    "deps": "mix.exs",
    "vendor": "vendor/composer/installed.json vendor/bundle/ruby",
    ".phpunit.cache": "composer.json",
    ".phpunit.result.cache": "composer.json",
}


def build_output(worktree: Path, untracked: Iterable[str]) -> Iterator[str]:
    """Yield the places, at or above these paths, that a build writes."""
    paths = list(map(PurePosixPath, untracked))
    for place in {it for path in paths for it in (path, *path.parents) if it.name in OUTPUT}:
        if any(any((worktree / place.parent).glob(sign)) for sign in OUTPUT[place.name].split()):
            yield str(place)
