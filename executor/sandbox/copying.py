"""Copy the ignored files that a project needs, such as `.env`, into a sandbox."""

import shutil
from pathlib import Path

from executor.project.repository import Repository
from storage.workspace import FOLDER

INCLUDE_FILE = ".worktreeinclude"


def files_to_copy(project: Repository) -> list[str]:
    """Return the checkout's untracked files that `copy` or `.worktreeinclude` names."""
    paths = []
    if globs := project.settings.sandbox.copied:
        specs = [f":(glob){glob.rstrip('/')}{below}" for glob in globs for below in ("", "/**")]
        paths += project.git.entries("ls-files", "--others", "--", *specs)
    if (project.root / INCLUDE_FILE).is_file():
        named = ("--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
        paths += project.git.entries("ls-files", *named)
    return sorted({p for p in paths if FOLDER not in Path(p).parts and not p.endswith("/")})


def copy_in(project: Repository, paths: list[str], worktree: Path) -> None:
    for path in paths:
        copy = worktree / path
        # A landed change may have put a link where a folder was, leading out of the sandbox.
        if (project.root / path).is_file() and copy.resolve() == copy:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)  # an earlier copy may be read-only
            shutil.copy2(project.root / path, copy)
