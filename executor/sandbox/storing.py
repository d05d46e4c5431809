"""Store a sandbox's changed files in git, and refuse those that are too large or unstorable."""

import os
import stat
from pathlib import Path

from executor.configuration.globs import matches
from executor.configuration.settings import MEGABYTE, GuardSettings
from executor.sandbox.filters import LFS
from executor.sandbox.index_edits import index_entries
from executor.sandbox.removal import grant
from storage.errors import GitError
from storage.git import Git

Refusals = dict[str, str]  # the reason, by path

LARGEST_CHANGE_IN_FILES = 100  # a change may weigh this many times `max_file_mb`
MOST_REFUSED = 20
_FAULTS_OF_THE_DISK = ("No space left", "quota exceeded", "Out of diskspace", "Read-only file")


def store(git: Git, paths: list[str]) -> Refusals:
    """Add the files to git's index, and return those that git refuses."""
    if not paths:
        return {}
    for path in paths:
        grant(Path(git.folder, path), stat.S_IRUSR)
    flags = ("--add", "--remove", "--replace", "-z", "--stdin")
    done = git.with_env(LC_ALL="C").attempt("update-index", *flags, stdin="\0".join(paths) + "\0")
    # For a name that it forbids, such as `.GIT`, git says this and exits with 0.
    if done.status == 0 and "Ignoring path" not in done.error:
        return {}
    if any(words in done.error for words in _FAULTS_OF_THE_DISK):
        raise GitError(f"`git update-index` failed: {done.error}")
    if len(paths) == 1:
        return {paths[0]: f"git cannot store it ({' '.join(done.error.split())})"}
    first, second = paths[: len(paths) // 2], paths[len(paths) // 2 :]
    refused = store(git, first)
    if len(refused) >= MOST_REFUSED:  # finding each one costs several git calls
        return refused | dict.fromkeys(second, "not tried, since git refused so many others")
    return refused | store(git, second)


def oversize(git: Git, paths: list[str], settings: GuardSettings) -> Refusals:
    """Return the files that are too large to land, without reading them."""
    limit = settings.max_file_mb * MEGABYTE
    sizes = {path: os.lstat(os.path.join(git.folder, path)).st_size for path in paths}
    if sum(sizes.values()) <= limit:
        return {}
    sizes = _without_exempt(git, sizes, settings)
    refused = {
        path: f"is {size / MEGABYTE:.1f} MB, over the limit of {settings.max_file_mb:g} MB"
        for path, size in sizes.items()
        if size > limit
    }
    rest = sorted(sizes.keys() - refused.keys(), key=sizes.__getitem__)
    total, largest = sum(map(sizes.__getitem__, rest)), limit * LARGEST_CHANGE_IN_FILES
    if total > largest:
        while total > limit:  # keep only the small files, among which the real work will be
            path = rest.pop()
            total -= sizes[path]
            refused[path] = f"brings the change over {largest / MEGABYTE:g} MB in all"
    return refused


def _without_exempt(git: Git, sizes: dict[str, int], settings: GuardSettings) -> dict[str, int]:
    """Leave out what is allowed, goes to LFS, or was large already and is edited or moved."""
    filters = git.filters(sizes)
    limit = settings.max_file_mb * MEGABYTE
    large = {path: size for path, size in _stored_sizes(git) if size > limit}
    most_growth = limit * LARGEST_CHANGE_IN_FILES
    edited = {path for path in large.keys() & sizes if sizes[path] - large[path] <= most_growth}
    return {
        path: size
        for path, size in sizes.items()
        if not (path in edited or size in large.values() or filters[path] == LFS)
        and not matches(path, settings.allow)
    }


def _stored_sizes(git: Git) -> list[tuple[str, int]]:
    """Return the sizes of the files in the index. It writes nothing: the disk may be full."""
    entries = index_entries(git)
    blobs = "".join(f"{entry.id}\n" for entry in entries.values())
    sizes = git("cat-file", "--batch-check=%(objectsize)", stdin=blobs).splitlines()
    pairs = zip(entries, sizes, strict=True)
    return [(path, int(size)) for path, size in pairs if size.isdigit()]  # else a submodule
