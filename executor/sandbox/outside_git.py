"""Keep our own git, which is not confined, from running a strict sandbox's files.

Git starts a filter at the top of the worktree, where `./clean.sh`, `python -m` and `npx` would all
find what an agent wrote. So filters start in the user's checkout, with its scripts and keys.
Confining them would not do: without its key, a filter that encrypts may pass clear text on.
"""

import os
import shlex
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.filters import LFS
from executor.sandbox.record import Record, record_file
from storage.git import Git

FILTER_COMMANDS = r"^filter\..*\.(clean|smudge|process)$"
SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")


def absolute_search_paths() -> dict[str, str]:
    """Return the search paths without entries such as `./bin`, which would lead into a sandbox."""
    return {
        name: os.pathsep.join(filter(os.path.isabs, os.environ[name].split(os.pathsep)))
        for name in SEARCH_PATHS
        if name in os.environ
    }


def relocated_filters(project: Repository, record: Record, git: Git) -> dict[str, str]:
    """Return the settings that start each of `git`'s filters outside the sandbox."""
    checkout = project.root / Path(git.folder).relative_to(record.worktree)
    # Git LFS needs no script, and would take the size of the checkout's file for that of its input.
    empty = record_file(project, record.name, ".empty")
    empty.mkdir(exist_ok=True)
    # A submodule's folder may not be there yet.
    listing = Git(empty, git.env).attempt("config", "-z", "--get-regexp", FILTER_COMMANDS).output
    commands = dict(entry.partition("\n")[::2] for entry in listing.split("\0") if entry)
    return {
        key: _started_in(empty if key.startswith(f"filter.{LFS}.") else checkout, key) + command
        for key, command in commands.items()
        if command
    }


def _started_in(folder: Path, key: str) -> str:
    place = shlex.quote(str(folder))
    if not key.endswith(".process"):  # in the others, git expands `%f`
        place = place.replace("%", "%%")
    return f'cd {place} || exit; export GIT_WORK_TREE="$PWD"; unset GIT_INDEX_FILE; '
