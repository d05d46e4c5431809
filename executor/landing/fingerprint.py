"""Recognise a change on whichever parent it stands."""

import hashlib
import os
import re

from executor import trees
from storage.git import Git

_OPTIONS = ("-r", "--patch", "--unified=1", "--full-index", "--no-renames")
# What a replay alters: line numbers, and the hashes of a text file. A binary file has only those.
_PLACES = re.compile(r"^(@@ .*|index .*(?=\n--- ))$", re.MULTILINE)


def fingerprint(git: Git, parent: str, commit: str) -> str:
    """Hash the changed lines and their neighbours, which a clean replay leaves alone.

    `git patch-id` will not do: it ignores white space, which can change what a program means.
    """
    patch = _PLACES.sub("@@", git("diff-tree", *_OPTIONS, parent, commit))
    return hashlib.sha256(os.fsencode(patch)).hexdigest()[:32]


def is_replay_of(git: Git, commit: str, original: str) -> bool:
    """Whether replaying `original` on the commit's parent gives exactly the commit's tree."""
    merge = trees.replay(git, original, trees.parent_of(git, commit))
    return merge == (trees.tree_of(git, commit), [])
