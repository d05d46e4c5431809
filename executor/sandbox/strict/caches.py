"""Give package managers caches that belong to the project, in place of the user's.

A cache holds code. The user's own builds would run whatever a sandbox had put in theirs.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.strict.places import place_of
from executor.sandbox.strict.view import Mount

CACHES = (
    *(".cache", ".npm", ".local/share/pnpm/store", ".yarn/berry", ".bun/install/cache"),
    *(".cargo/registry", ".cargo/git", "go/pkg", ".bundle/cache", ".composer/cache"),
    *(".gradle/caches", ".gradle/wrapper", ".m2/repository", ".m2/wrapper"),
    *(".hex/packages", ".nuget/packages"),
)
LOCKS = (".cargo/.package-cache", ".cargo/.package-cache-mutate")  # kept outside their caches
MOVES_A_CACHE = re.compile(
    r"(UV|PIP|POETRY|PIPENV|COMPOSER|BUN_INSTALL)_CACHE_DIR|NPM_CONFIG_(CACHE|STORE_DIR)"
    r"|GO(MOD)?CACHE|DENO_DIR|NUGET_(PACKAGES|\w+_CACHE_PATH)|BUNDLE_USER_CACHE|GEM_SPEC_CACHE",
    re.IGNORECASE,
)


def folder_of(project: Repository) -> Path:
    return project.state / "caches"


def mounts(project: Repository, variables: Mapping[str, str]) -> list[Mount]:
    """Return the mounts that put our caches where the user's would be.

    None of ours lies inside another, so no sandbox can swap one for a link.
    """
    folder = folder_of(project)
    ours = {name: folder / name.replace("/.", "/").replace("/", "-").lstrip(".") for name in CACHES}
    for cache in ours.values():
        cache.mkdir(parents=True, exist_ok=True)
    for name in LOCKS:
        ours[name] = folder / Path(name).name
        ours[name].touch()
    return [("--bind", path, place_of(name, variables)) for name, path in ours.items()]


def without_moved_caches(variables: Mapping[str, str]) -> dict[str, str]:
    """Drop the variables that lead to the user's caches. Those that `vc.toml` sets are kept."""
    return {
        name: value
        for name, value in variables.items()
        if not (MOVES_A_CACHE.fullmatch(name) and os.environ.get(name) == value)
    }
