"""Rework a conflicted tree: merge the changelogs, and name the sides of the markers in words."""

import os
import re

from executor.merging.changelog import is_changelog, merge_entries
from storage.git import Git

THEIRS = "theirs: already on the target"
YOURS = "yours: the work on this issue"
# For `git diff -G`. Sandboxes from earlier versions still hold git's own labels, which are hashes.
MARKERS = rf"^(<{{7,}}|>{{7,}}) ([0-9a-f]{{40}}|{THEIRS}|{YOURS})"
_PLAIN_FILE = "100644"


def rework(
    git: Git, tree: str, conflicts: list[str], *, change: str, onto: str, since: str
) -> tuple[str, list[str]]:
    """Return the tree and the conflicts that remain, after `change` was merged into `onto`."""
    remaining = []
    for path in conflicts:
        merged = _merged_changelog(git, path, change, onto, since) if is_changelog(path) else None
        if merged is None:
            remaining.append(path)
        if text := merged or _labelled(_read(git, tree, path) or "", change):
            blob = git("hash-object", "-w", "--stdin", stdin=text)
            tree = _with_blob(git, tree, path, blob)
    return tree, remaining


def _merged_changelog(git: Git, path: str, change: str, onto: str, since: str) -> str | None:
    after, other = (_read(git, it, path, _PLAIN_FILE) for it in (change, onto))
    shared = git.attempt("merge-base", since, onto).output or since
    if not (after and other):
        return None
    before, common = (_read(git, it, path) or "" for it in (since, shared))
    return merge_entries(before=before, after=after, onto=other, shared=common)


def _labelled(text: str, change: str) -> str | None:
    """Return the text with words for the hashes in its markers, or None if it has no markers."""
    opening = r"<{7,} [0-9a-f]{40,}"
    hunk = rf"^(?={opening})(<+) \w+(.*\n(?:(?!{opening}).*\n)*?>{{7,}}) {re.escape(change)}"
    labelled, count = re.subn(hunk, rf"\1 {THEIRS}\2 {YOURS}", text, flags=re.MULTILINE)
    return labelled if count else None


def _read(git: Git, tree: str, path: str, mode: str = "100") -> str | None:
    """Return a regular file's exact text, if its mode starts with `mode`."""
    listed = git.entries("ls-tree", "--full-tree", "--long", tree, "--", f":(literal){path}")
    if not (listed and listed[0].startswith(mode)):
        return None
    _, _, blob, size, *_ = listed[0].split()
    text = git("cat-file", "blob", blob)
    return text + "\n" * (int(size) - len(os.fsencode(text)))  # `git` strips final newlines


def _with_blob(git: Git, tree: str, path: str, blob: str) -> str:
    """Return the tree with other content in an existing file."""
    name, _, below = path.partition("/")
    listed = (entry.split("\t", 1) for entry in git.entries("ls-tree", "--full-tree", tree))
    entries = {entry_name: details for details, entry_name in listed}
    mode, kind, old = entries[name].split()
    entries[name] = f"{mode} {kind} {_with_blob(git, old, below, blob) if below else blob}"
    listing = "".join(f"{details}\t{entry_name}\0" for entry_name, details in entries.items())
    return git("mktree", "-z", "--missing", stdin=listing)
