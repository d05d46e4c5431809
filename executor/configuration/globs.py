"""The globs by which settings name a repository's paths, and the patterns for plain names."""

import fnmatch
import re
from collections.abc import Iterable
from functools import lru_cache

import bracex


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether any glob names the path, counted from the top of the repository.

    A star crosses folders, a folder stands for all that is in it, and braces list alternatives.
    """
    return any(_compiled(glob).match(path) for glob in globs)


def name_matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether any plain shell pattern matches the whole name, such as a variable's or a file's."""
    return bool(_any_of(tuple(patterns)).match(name))


@lru_cache(maxsize=256)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


@lru_cache(maxsize=1024)
def _compiled(glob: str) -> re.Pattern[str]:
    # The glob itself is among them, since a name may have braces, as in a project template.
    alternatives = {glob, *bracex.expand(glob.replace("**/", "{**/,}"), keep_escapes=True, limit=0)}
    plain = {it.removeprefix("./").strip("/") or "." for it in alternatives}
    patterns = (pattern.removeprefix("./") for it in plain for pattern in (it, f"{it}/*"))
    return _any_of(tuple(patterns))
