"""Find a submodule's pinned commit: in the user's own copy, or else fetched into our cache."""

import hashlib
import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from executor.concurrency.locks import Lock
from executor.errors import ExecutorError
from executor.project.repository import Repository
from storage.git import Git
from storage.workspace import common_git_dir

LONGEST_FETCH = 600
SHA1_DIGITS = 40


class Declared(NamedTuple):
    """An entry of `.gitmodules`."""

    url: str
    users_copy: Path


def in_repository(git_dir: Path) -> Git:
    """Return git for a git directory, overriding `core.worktree`, whose folder may be gone."""
    return Git(git_dir).with_env(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(git_dir))


def declared_in(git_dir: Path, commit: str) -> dict[str, Declared]:
    """Return a commit's submodules, by path. The user's own settings take precedence."""
    git = in_repository(git_dir)
    wanted = _settings(git, "--blob", f"{commit}:.gitmodules")
    settings = wanted | _settings(git)
    declared = {}
    for key, path in wanted.items():
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = settings.get(f"submodule.{name}.url")
        if key.endswith(".path") and url and settings.get(f"submodule.{name}.update") != "none":
            declared[path] = Declared(_absolute(git, url), git_dir / "modules" / name)
    return declared


def find_source(project: Repository, path: str, pin: str, declared: Declared | None) -> Path | None:
    """Return the repository that holds the commit, or None if the submodule should stay empty."""
    copies = [declared.users_copy] if declared else []
    if (project.root / path / ".git").exists():
        copies.append(Path(common_git_dir(str(project.root / path))))
    for copy in copies:
        if copy.is_dir() and in_repository(copy).resolve(pin):
            return copy
    return _fetched(project, path, pin, declared.url) if declared else None


def _fetched(project: Repository, path: str, pin: str, url: str) -> Path:
    cache = project.state / "modules" / hashlib.sha256(os.fsencode(url)).hexdigest()[:16]
    # As for `git submodule`, a URL from a repository's files is held to `protocol.allow`.
    git = in_repository(cache).with_env(GIT_PROTOCOL_FROM_USER="0")
    with project.lock(Lock.MODULES):
        if cache.exists() and git.resolve(pin):
            return cache
        # Left to choose, git takes the user's default, which need not be the submodule's.
        hashing = f"--object-format={'sha1' if len(pin) == SHA1_DIGITS else 'sha256'}"
        project.git("init", "--quiet", "--bare", "--template=", hashing, str(cache))
        git("config", "remote.origin.url", url)
        fetch = ("fetch", "--quiet", "--no-auto-gc", "--no-recurse-submodules", "origin")
        fetched = git.attempt(*fetch, f"{pin}:refs/heads/{pin}-pinned", timeout=LONGEST_FETCH)
    if fetched.status != 0:
        raise ExecutorError(
            f"The submodule {path} is pinned at {pin[:8]}, which your checkout lacks and which "
            "could not be fetched. Run `git submodule update --init --recursive`, or set "
            f"`submodules = false` under [sandbox] in vc.toml.\n{fetched.error}"
        )
    return cache


def _settings(git: Git, *source: str) -> dict[str, str]:
    found = git.attempt("config", "-z", *source, "--get-regexp", r"^submodule\.").output
    entries = (entry.partition("\n") for entry in found.split("\0") if entry)
    return {key: value for key, _, value in entries}


def _absolute(git: Git, url: str) -> str:
    """Resolve a relative URL against that of the enclosing repository."""
    if not url.startswith(("./", "../")):
        return url
    around = git.setting("remote.origin.url") or git.folder.removesuffix("/.git")
    host, colon, path = around.rpartition(":")
    return host + colon + posixpath.normpath(posixpath.join(path, url))
