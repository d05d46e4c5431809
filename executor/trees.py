"""Make, compare and merge git trees, with no checkout."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import NamedTuple

from executor.errors import UsageError
from executor.merging.conflicts import MARKERS, rework
from storage.errors import GitError
from storage.git import Git
from storage.ledger.landings.commits import NOBODY, merge_change
from storage.workspace import FOLDER

LONGEST_SIGNING = 30
CACHED_COMMITS = 256
_FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Merge(NamedTuple):
    tree: str
    conflicts: list[str]


class Difference(NamedTuple):
    """A path that differs, as `--raw` lists it."""

    path: str
    old_mode: str
    new_mode: str
    new_id: str


def _cached_by_hash(query: Callable[[Git, str], str]) -> Callable[[Git, str], str]:
    """Cache a look-up by full hash. A name may move, so for a name git is asked each time."""
    cached = lru_cache(CACHED_COMMITS)(query)

    @wraps(query)
    def look_up(git: Git, commit: str) -> str:
        return (cached if _FULL_HASH.fullmatch(commit) else query)(git, commit)

    return look_up


@_cached_by_hash
def parent_of(git: Git, commit: str) -> str:
    return git("rev-parse", f"{commit}^")


@_cached_by_hash
def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", f"{commit}^{{tree}}")


@_cached_by_hash
def code_key(git: Git, commit: str) -> str:
    """Return a key that is equal for two commits exactly when only the tracker differs."""
    entries = [it for it in git.entries("ls-tree", commit) if it.split("\t", 1)[1] != FOLDER]
    return hashlib.sha256(os.fsencode("\0".join(entries))).hexdigest()[:32]


def changed_paths(git: Git, old: str, new: str, *options: str) -> list[str]:
    return git.entries("diff-tree", "-r", "--name-only", *options, old, new)


def differences(git: Git, command: str, *arguments: str) -> list[Difference]:
    """Return what `diff-tree` or `diff-files` finds."""
    entries = git.entries(command, "--raw", *arguments)
    details = (entry.removeprefix(":").split() for entry in entries[::2])
    return [
        Difference(path, old_mode, new_mode, new_id)
        for path, (old_mode, new_mode, _, new_id, _) in zip(entries[1::2], details, strict=True)
    ]


def commit_tree(
    git: Git, tree: str, parent: str, message: str, *, merging: str | None = None
) -> str:
    """Make a commit in the user's name, signed if theirs are. `merging` is a second parent."""
    if _signs(git):
        return _signed_commit(git, *_parents(parent, merging), tree, message=message)
    return git("commit-tree", *_parents(parent, merging), tree, stdin=message)


def require_signer(git: Git) -> None:
    """Raise if commits must be signed and cannot be, before an agent is paid."""
    if _signs(git):
        try:
            _signed_commit(git, git("mktree"), message="Can this be signed?")
        except GitError as error:
            raise UsageError(str(error)) from error


def scratch_commit(
    git: Git, tree: str, parent: str, message: str = "Scratch", *, merging: str | None = None
) -> str:
    """Make a commit that will never land, so it needs neither an identity nor a signature."""
    return git.with_env(**NOBODY)("commit-tree", *_parents(parent, merging), tree, stdin=message)


def marker_commit(git: Git, message: str) -> str:
    """Make a commit with no files and no history, for a ref that only carries a message."""
    return git.with_env(**NOBODY)("commit-tree", git("mktree"), stdin=message)


def replay(git: Git, change: str, onto: str, *, since: str | None = None) -> Merge:
    """Merge into `onto` what `change` did since its parent, or since the ancestor `since`.

    New entries side by side in a changelog are no conflict.
    """
    since = since or f"{change}^"
    tree, conflicts = merge_change(git, change, onto, since)
    return Merge(*rework(git, tree, conflicts, change=change, onto=onto, since=since))


def replay_each(git: Git, changes: Iterable[str], onto: str) -> Merge:
    """Replay the changes in turn, going on past conflicts."""
    conflicts: list[str] = []
    for change in changes:
        merge = replay(git, change, onto)
        onto = scratch_commit(git, merge.tree, onto)
        conflicts += [path for path in merge.conflicts if path not in conflicts]
    return Merge(tree_of(git, onto), conflicts)


def with_conflict_markers(git: Git, old: str, new: str) -> list[str]:
    """Return the files in which a conflict that `replay` marked is still unresolved."""
    return changed_paths(git, old, new, "--diff-filter=AM", f"-G{MARKERS}")


def _parents(first: str, second: str | None) -> list[str]:
    return ["-p", first, *(["-p", second] if second else [])]


def _signs(git: Git) -> bool:
    return git.setting("commit.gpgsign", "--type=bool") == "true"


def _signed_commit(git: Git, *arguments: str, message: str) -> str:
    """Sign with a timeout and no prompt: nobody is there to answer, and a key may lock itself."""
    git = git.with_env(SSH_ASKPASS_REQUIRE="never")
    made = git.attempt("commit-tree", "-S", *arguments, stdin=message, timeout=LONGEST_SIGNING)
    if made.status != 0:
        raise GitError(
            "Your commits are signed, and the signer failed or waits for a person. Unlock the key "
            f"in ssh-agent or gpg-agent, or run `git config commit.gpgsign false`.\n{made.error}"
        )
    return made.output
