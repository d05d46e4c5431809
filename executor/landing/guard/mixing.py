"""Make commits that mix two versions of a project, for the gates to run on as a control."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from executor import trees
from executor.landing.guard.change import File
from storage.git import Git


def with_files(git: Git, commit: str, files: Mapping[str, File | None]) -> str:
    """Return a scratch commit on top of `commit` that has these files. None removes one."""
    gone = File("0", "0" * len(trees.tree_of(git, commit)))
    entries = (f"{' '.join(file or gone)}\t{path}\0" for path, file in files.items())
    with TemporaryDirectory() as folder:
        staging = git.with_env(GIT_INDEX_FILE=str(Path(folder, "index")))
        staging("read-tree", commit)
        staging("update-index", "-z", "--index-info", stdin="".join(entries))
        return trees.scratch_commit(git, staging("write-tree"), commit)
